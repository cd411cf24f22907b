#include "compute/cuda/device.cuh"
#include "compute/math/permutation.hpp"

// Union–find over all maps at once (Playne and Hawick 2018): a cluster's root is its lowest voxel.
namespace boldscope::cuda {
namespace {

constexpr int clusterThreads = 256;

struct Forest {
    View<int> parents;
    View<unsigned long long> totals;
};

enum class Pass { Plant, Join, Weigh };

__device__ int rootOf(const volatile int* parents, int voxel) {
    for (int parent = parents[voxel]; parent != voxel; parent = parents[voxel]) voxel = parent;
    return voxel;
}

__device__ void join(int* parents, int a, int b) {
    while ((a = rootOf(parents, a)) != (b = rootOf(parents, b))) {
        const int high = max(a, b);
        b = min(a, b);
        a = atomicMin(parents + high, b);
        if (a == high) return;
    }
}

template <Pass Which> __device__ void visit(const LargestCluster& k, Forest forest, int map, int voxel, float value) {
    int* parents = forest.parents.row(map);
    if constexpr (Which == Pass::Plant) {
        parents[voxel] = voxel;
        forest.totals.row(map)[voxel] = 0;
    } else if constexpr (Which == Pass::Join) {
        const Neighbourhood& around = k.in.neighbourhood;
        for (int i = 0; i < around.steps.columns / 2; ++i) {
            const int other = around.slots.data[around.cells.data[voxel] + around.steps.data[i]];
            if (other >= 0 && copysignf(1, value) * k.in.maps.row(map)[other] > k.correlation)
                join(parents, voxel, other);
        }
    } else {
        const unsigned long long share = math::clusterShare(k, value);
        const unsigned long long total = atomicAdd(forest.totals.row(map) + rootOf(parents, voxel), share) + share;
        atomicMax(reinterpret_cast<int*>(k.maxima.data + map),
                  __float_as_int(static_cast<float>(total) / math::massUnitsPerOne));
    }
}

template <Pass Which>
__global__ void __launch_bounds__(clusterThreads) clusterPass(const __grid_constant__ LargestCluster k, Forest forest) {
    const int first = 4 * static_cast<int>(globalThread());
    if (first >= k.in.maps.columns) return;
    const math::Uniform<4> values(k.in.maps.row(blockIdx.y) + first);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        if (first + i < k.in.maps.columns && (k.in.twoSided ? fabsf(values[i]) : values[i]) > k.correlation) {
            visit<Which>(k, forest, blockIdx.y, first + i, values[i]);
        }
    }
}

} // namespace

void run(Device& device, const LargestCluster& k) {
    const In maps = k.in.maps;
    const auto parents = device.temporary<int>(maps.rows, maps.columns);
    const auto totals = device.temporary<unsigned long long>(maps.rows, maps.columns);
    const Grid grid{dim3(blocksFor(maps.columns, 4 * clusterThreads), maps.rows), clusterThreads};
    for (const auto pass : {clusterPass<Pass::Plant>, clusterPass<Pass::Join>, clusterPass<Pass::Weigh>}) {
        device.launch(pass, grid, k, Forest{parents, totals});
    }
}

} // namespace boldscope::cuda
