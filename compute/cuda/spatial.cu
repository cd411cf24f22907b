#include "compute/cuda/convolve.cuh"
#include "compute/cuda/pack.cuh"
#include "compute/math/sampling.hpp"

namespace boldscope::cuda {
namespace {

constexpr int spatialThreads = 256;

struct Place {
    int x, y, z;
    __device__ Place(int voxel, Shape shape)
        : x(voxel % shape.x), y(voxel / shape.x % shape.y), z(voxel / shape.x / shape.y) {}
};

__global__ void __launch_bounds__(spatialThreads) resample(const __grid_constant__ Resample k) {
    const int voxel = static_cast<int>(globalThread());
    if (voxel >= k.to.voxels()) return;
    const Place place(voxel, k.to);
    const float* volume = k.volumes.row(k.scans.given() ? k.scans.data[blockIdx.y] : blockIdx.y);
    k.resampled.row(blockIdx.y)[voxel] = math::resampledVoxel(k, volume, k.from.x, k.from.x * k.from.y,
                                                              k.maps.row(blockIdx.y), place.x, place.y, place.z);
}

__global__ void shrink(const Shrink k) {
    const int voxel = static_cast<int>(globalThread());
    if (voxel >= k.to.voxels()) return;
    const Place place(voxel, k.to);
    for (Index scan = blockIdx.y; scan < k.volumes.rows; scan += gridDim.y) {
        const float* corner =
            k.volumes.row(scan) + k.from.at(place.x * k.factor.x, place.y * k.factor.y, place.z * k.factor.z);
        float sum = 0;
        for (int z = 0; z < k.factor.z; ++z) {
            for (int y = 0; y < k.factor.y; ++y) {
                for (int x = 0; x < k.factor.x; ++x) sum += corner[k.from.at(x, y, z)];
            }
        }
        k.shrunk.row(scan)[voxel] = sum / static_cast<float>(k.factor.voxels());
    }
}

constexpr int gatherPerThread = 16;

__global__ void __launch_bounds__(spatialThreads) gatherWindows(const GatherWindows k) {
    const unsigned rows = k.image.rows;
    const unsigned columns = k.image.columns;
    const unsigned left = k.origins.row(0)[blockIdx.x];
    const unsigned top = k.origins.row(1)[blockIdx.x];
    const unsigned size = k.width * k.height;
    const unsigned lineStep = spatialThreads / k.width;
    const unsigned columnStep = spatialThreads % k.width;
    for (unsigned first = blockIdx.y * spatialThreads * gatherPerThread + threadIdx.x; first < size;
         first += gridDim.y * spatialThreads * gatherPerThread) {
        float values[gatherPerThread];
        unsigned line = first / k.width;
        unsigned column = first % k.width;
#pragma unroll
        for (int i = 0; i < gatherPerThread; ++i) {
            const unsigned y = top + line;
            const unsigned x = left + column;
            values[i] = k.image.row(y < rows ? y : y % rows)[x < columns ? x : x % columns];
            column += columnStep;
            line += lineStep + (column >= k.width ? 1 : 0);
            column -= column >= k.width ? k.width : 0;
        }
#pragma unroll
        for (int i = 0; i < gatherPerThread; ++i) {
            if (first + i * spatialThreads < size) k.windows.row(blockIdx.x)[first + i * spatialThreads] = values[i];
        }
    }
}

__global__ void neighbourProducts(const NeighbourProducts k) {
    // Blocks that follow each other take the same voxels in other directions, and so find them in the cache.
    const Index direction = blockIdx.x % k.products.rows;
    const Index voxel = blockIdx.x / k.products.rows * blockDim.x + threadIdx.x;
    if (voxel >= k.series.columns) return;
    const int other = k.neighbours.row(direction)[voxel];
    float sum = 0;
#pragma unroll 8
    for (Index scan = 0; scan < k.series.rows; ++scan) sum += k.series.row(scan)[voxel] * k.series.row(scan)[other];
    k.products.row(direction)[voxel] = sum;
}

} // namespace

void run(Device& device, const NeighbourProducts& k) {
    constexpr int threads = 256;
    device.launch(neighbourProducts,
                  {blocksFor(roundUp(k.series.columns, threads) * k.products.rows, threads), threads}, k);
}

void run(Device& device, const Resample& k) {
    const Index atOnce = std::min(k.maps.rows, scansAtOnce(device, k.from.voxels()));
    for (Index first = 0; first < k.maps.rows; first += atOnce) {
        const Index count = std::min(atOnce, k.maps.rows - first);
        Resample part = k;
        part.maps = k.maps.slice(first, count);
        part.resampled = k.resampled.slice(first, count);
        if (k.scans.given()) part.scans.data += first;
        else part.volumes = k.volumes.slice(first, count);
        Buffer<float> spare[2];
        if (k.prefilter.given()) {
            for (auto& buffer : spare) buffer = device.temporary(count, k.from.voxels());
            for (int axis = 0; axis < 3; ++axis) {
                convolve(device, part.volumes, part.scans.data, spare[axis % 2], k.from, axis, k.prefilter,
                         Edge::Mirror);
                part.volumes = spare[axis % 2];
                part.scans = {};
            }
        }
        device.launch(resample, {dim3(blocksFor(k.to.voxels(), spatialThreads), count), spatialThreads}, part);
    }
}

void run(Device& device, const Shrink& k) {
    device.launch(
        shrink, {dim3(blocksFor(k.to.voxels(), spatialThreads), std::min<Index>(k.volumes.rows, 1024)), spatialThreads},
        k);
}

void run(Device& device, const GatherWindows& k) {
    const unsigned parts = std::min(blocksFor(Index{k.width} * k.height, spatialThreads * gatherPerThread), 1024U);
    device.launch(gatherWindows, {dim3(k.windows.rows, parts), spatialThreads}, k);
}

} // namespace boldscope::cuda
