#include "compute/cuda/device.cuh"
#include "compute/cuda/pack.cuh"
#include "compute/math/permutation.hpp"

namespace boldscope::cuda {
namespace {

constexpr int shuffleThreads = 256;
constexpr int valuesPerThread = 8;

__global__ void __launch_bounds__(shuffleThreads) signedPermutation(const SignedPermutation k) {
    const unsigned size = k.order.columns;
    const Index first = Index{blockIdx.x} * shuffleThreads * valuesPerThread;
    const unsigned phase = blockIdx.x % size * (shuffleThreads * valuesPerThread) % size;
    const unsigned last = min(k.values.columns - 1 - first, Index{shuffleThreads * valuesPerThread});
    for (Index pattern = blockIdx.y; pattern < k.order.rows; pattern += gridDim.y) {
        double values[valuesPerThread];
#pragma unroll
        for (int i = 0; i < valuesPerThread; ++i) {
            const unsigned local = min(i * shuffleThreads + threadIdx.x, last);
            const int index = (phase + local) % size;
            values[i] = math::shuffledValue(k.values.data + first + local - index, k.order.row(pattern),
                                            k.signs.row(pattern), index);
        }
#pragma unroll
        for (int i = 0; i < valuesPerThread; ++i) {
            const Index entry = first + i * shuffleThreads + threadIdx.x;
            if (entry < k.values.columns) k.shuffled.row(pattern)[entry] = values[i];
        }
    }
}

__global__ void tileShuffles(const TileShuffles k) {
    const Index entry = globalThread();
    if (entry < k.tiles.columns) k.tiles.row(blockIdx.y)[entry] = math::tiledValue(k, blockIdx.y, entry);
}

constexpr int tilesPerBlock = 4;
using Tile = math::Registers<float, shuffleTile>;

/// Each warp of a block has its own tile of shuffles and all walk the same voxels, which they then find in the L1
/// cache. `Single` designs have one column, whose products are the correlations.
template <int Voxels, bool Single, bool TwoSided>
__global__ void __launch_bounds__(tilesPerBlock* warp, Voxels > 4 ? 2 : 3)
    shuffledFit(const __grid_constant__ ShuffledFit k, Index width) {
    const Index tile = Index{blockIdx.x} * tilesPerBlock + threadIdx.x / warp;
    if (tile >= k.tiles.rows) return;
    const int scans = math::rowsOf(k.residuals);
    Tile largest;
    for (Index voxel = (Index{blockIdx.y} * warp + threadIdx.x % warp) * Voxels; voxel < width;
         voxel += Index{gridDim.y} * warp * Voxels) {
        Tile scores[Voxels];
        const auto multiply = [&](int column, const auto& of) {
            const float* designs = k.tiles.row(tile) + Index{column} * scans * shuffleTile;
            const float* values = k.residuals.data + voxel;
#pragma unroll
            for (int v = 0; v < Voxels; ++v) scores[v] = {};
#pragma unroll 4
            for (int scan = 0; scan < scans; ++scan, designs += shuffleTile, values += k.residuals.stride) {
                const auto pack = Pack<Voxels>::at(values);
#pragma unroll
                for (int v = 0; v < Voxels; ++v) scores[v].addScaled(of(pack[v]), designs);
            }
            return scores[0];
        };
        if constexpr (Single) multiply(0, [](float value) { return value; });
        else scores[0] = math::partialCorrelations<float>(k.columns, multiply);
        if (k.maps.given()) {
#pragma unroll
            for (int i = 0; i < shuffleTile; ++i) {
                Pack<Voxels> pack;
#pragma unroll
                for (int v = 0; v < Voxels; ++v) pack[v] = scores[v][i];
                pack.store(k.maps.row(tile * shuffleTile + i) + voxel);
            }
            continue;
        }
#pragma unroll
        for (int i = 0; i < shuffleTile; ++i) {
#pragma unroll
            for (int v = 0; v < Voxels; ++v)
                largest[i] = fmaxf(largest[i], TwoSided ? fabsf(scores[v][i]) : scores[v][i]);
        }
    }
    if (k.maps.given()) return;
#pragma unroll
    for (int i = 0; i < shuffleTile; ++i) raiseTo(k.maxima.data + tile * shuffleTile + i, largest[i]);
}

template <int Voxels, bool Single> void launchFit(Device& device, const ShuffledFit& k) {
    const Index width = roundUp(k.residuals.columns, rowPadding);
    const unsigned across = blocksFor(k.tiles.rows, tilesPerBlock);
    const unsigned along =
        std::min(blocksFor(width, warp * Voxels), blocksFor(device.properties().multiProcessorCount * 64, across));
    device.launch(k.twoSided ? shuffledFit<Voxels, Single, true> : shuffledFit<Voxels, Single, false>,
                  {dim3(across, along), tilesPerBlock * warp}, k, width);
}

} // namespace

void run(Device& device, const SignedPermutation& k) {
    const dim3 blocks(blocksFor(k.values.columns, shuffleThreads * valuesPerThread),
                      std::min<Index>(k.order.rows, 32768));
    device.launch(signedPermutation, {blocks, shuffleThreads}, k);
}

void run(Device& device, const TileShuffles& k) {
    device.launch(tileShuffles, {dim3(blocksFor(k.tiles.columns, shuffleThreads), k.tiles.rows), shuffleThreads}, k);
}

void run(Device& device, const ShuffledFit& k) {
    if (k.columns.count() == 1) launchFit<8, true>(device, k);
    else launchFit<1, false>(device, k);
}

} // namespace boldscope::cuda
