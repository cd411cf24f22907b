#include "compute/cuda/device.cuh"
#include "compute/math/permutation.hpp"

#include <cub/device/device_segmented_radix_sort.cuh>

namespace boldscope::cuda {
namespace {

constexpr int numberThreads = 256;

/// A cluster as the threshold falls: the height at which it last grew, and its best voxel's score down to there.
struct alignas(16) Growing {
    int size;
    float height;
    float best;
};

struct Sweep {
    In sorted;
    View<const int> order;
    View<int> parents; ///< a row per map and sign; −1 until the threshold reaches a voxel
    View<Growing> clusters;
};

__global__ void numberVoxels(View<int> voxels, View<Index> bounds) {
    const Index voxel = globalThread();
    if (voxel < voxels.columns) voxels.row(blockIdx.y)[voxel] = static_cast<int>(voxel);
    if (voxel < 2) bounds.row(voxel)[blockIdx.y] = blockIdx.y * voxels.stride + voxel * voxels.columns;
}

/// Adds one voxel to the clusters that its neighbours belong to; each lane has one neighbour.
__device__ void grow(int* parents, Growing* clusters, int voxel, float height, int neighbour) {
    int root = neighbour < 0 ? -1 : parents[neighbour];
    if (root >= 0) {
        const int first = root;
        for (int parent = parents[root]; parent != root; parent = parents[root]) root = parent;
        if (root != first) parents[neighbour] = root;
    }
    Growing merged{1, height, 0};
    int survivor = voxel;
    int survivorSize = 0;
    for (unsigned left = __ballot_sync(wholeWarp, root >= 0); left != 0;) {
        const int other = __shfl_sync(wholeWarp, root, __ffs(left) - 1);
        left &= ~__ballot_sync(wholeWarp, root == other);
        const Growing cluster = clusters[other];
        merged.size += cluster.size;
        merged.best = fmaxf(merged.best, cluster.best + math::tfceGain(cluster.size, cluster.height, height));
        if (cluster.size > survivorSize) {
            survivor = other;
            survivorSize = cluster.size;
        }
    }
    __syncwarp();
    if (root >= 0 && root != survivor) parents[root] = survivor;
    if (threadIdx.x == 0) {
        parents[voxel] = survivor;
        clusters[survivor] = merged;
    }
    __syncwarp();
}

/// The tree of merging clusters is sequential, so one warp sweeps each sign of each map, and maps fill the GPU.
__global__ void __launch_bounds__(warp) sweepThresholds(const __grid_constant__ LargestTfce k, const Sweep sweep) {
    const int map = blockIdx.x;
    const float sign = blockIdx.y == 0 ? 1 : -1;
    const int voxels = static_cast<int>(k.in.maps.columns);
    const Neighbourhood& around = k.in.neighbourhood;
    int* parents = sweep.parents.row(map * gridDim.y + blockIdx.y);
    Growing* clusters = sweep.clusters.row(map);
    const int step = threadIdx.x < around.steps.columns ? around.steps.data[threadIdx.x] : 0;

    for (int first = 0; first < voxels; first += warp) {
        const int rank = min(first + static_cast<int>(threadIdx.x), voxels - 1);
        const int place = sign > 0 ? rank : voxels - 1 - rank;
        const float value = sign * sweep.sorted.row(map)[place];
        const int count = __popc(__ballot_sync(wholeWarp, value > 0 && first + threadIdx.x < voxels));
        const int voxel = sweep.order.row(map)[place];
        const int cell = around.cells.data[voxel];
        const float height = math::heightOf(k.in.heights, value);
        // The neighbours of the next 32 voxels are looked up together, and their parents fetched ahead of need.
        __shared__ int neighbours[warp][warp];
#pragma unroll 8
        for (int i = 0; i < warp; ++i) {
            const int neighbour = around.slots.data[__shfl_sync(wholeWarp, cell, i) + step];
            neighbours[i][threadIdx.x] = step == 0 ? -1 : neighbour;
            if (neighbour >= 0) asm volatile("prefetch.global.L2 [%0];" ::"l"(parents + neighbour));
        }
        for (int i = 0; i < count; ++i) {
            grow(parents, clusters, __shfl_sync(wholeWarp, voxel, i), __shfl_sync(wholeWarp, height, i),
                 neighbours[i][threadIdx.x]);
        }
        if (count < warp) break;
    }
    float best = 0;
    for (int voxel = threadIdx.x; voxel < voxels; voxel += warp) {
        if (parents[voxel] != voxel) continue;
        const Growing cluster = clusters[voxel];
        best = fmaxf(best, cluster.best + math::tfceGain(cluster.size, cluster.height, 0));
    }
    raiseTo(k.maxima.data + map, best);
}

} // namespace

void run(Device& device, const LargestTfce& k) {
    const In maps = k.in.maps;
    const int signs = k.in.twoSided ? 2 : 1;
    const auto sorted = device.temporary(maps.rows, maps.columns);
    const auto order = device.temporary<int>(maps.rows, maps.columns);
    {
        const auto voxels = device.temporary<int>(maps.rows, maps.columns);
        const auto bounds = device.temporary<Index>(2, maps.rows);
        device.launch(numberVoxels, {dim3(blocksFor(maps.columns, numberThreads), maps.rows), numberThreads},
                      View<int>(voxels), View<Index>(bounds));
        std::size_t bytes = 0;
        const auto sort = [&](void* workspace) {
            check(cub::DeviceSegmentedRadixSort::SortPairsDescending(
                workspace, bytes, maps.data, sorted.data, voxels.data, order.data, maps.rows * maps.stride, maps.rows,
                bounds.row(0), bounds.row(1), 0, 32, device.stream()));
        };
        sort(nullptr);
        sort(device.reserve(static_cast<Index>(bytes))->data());
    }
    const auto parents = device.temporary<int>(signs * maps.rows, maps.columns);
    const auto clusters = device.temporary<Growing>(maps.rows, maps.columns);
    check(cudaMemsetAsync(parents.data, 0xFF, parents.rows * parents.pitch(), device.stream()));
    device.launch(sweepThresholds, {dim3(maps.rows, signs), warp}, k, Sweep{sorted, order, parents, clusters});
}

} // namespace boldscope::cuda
