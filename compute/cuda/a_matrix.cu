#include "compute/cuda/device.cuh"
#include "compute/math/phase.hpp"

namespace boldscope::cuda {
namespace {

/// Sums 32 values across a warp at once, each into the lane of its index: 31 shuffles instead of 160.
__device__ float sumToLanes(float* values) {
#pragma unroll
    for (int half = warp / 2; half > 0; half /= 2) {
        const bool upper = (threadIdx.x & half) != 0;
#pragma unroll
        for (int i = 0; i < warp / 2; ++i) {
            if (i >= half) break;
            const float given = upper ? values[i] : values[i + half];
            values[i] = (upper ? values[i + half] : values[i]) + __shfl_xor_sync(wholeWarp, given, half);
        }
    }
    return values[0];
}

/// A thread walks `depth` voxels along z. Blocks leave partial sums, and whichever ends last adds them in a fixed
/// order.
template <class K, int Threads, int Unroll>
__global__ void __launch_bounds__(Threads, 1)
    sumMoments(const __grid_constant__ K k, int depth, Out partial, unsigned* counters) {
    constexpr int padded = roundUp(sumCount<K>, warp);
    constexpr int warps = Threads / warp;
    __shared__ double ofWarp[warps][padded];
    __shared__ bool isLast;
    const int volume = blockIdx.z;
    const int plane = k.shape.x * k.shape.y;
    const int place = static_cast<int>(globalThread());
    const int lane = threadIdx.x % warp;

    math::LineMoments<K, float, 2> line;
    if (place < plane) {
        const int end = min(k.shape.z, static_cast<int>(blockIdx.y + 1) * depth);
        const auto add = [&](int z) {
            line.add(math::termsOf<float>(k, volume, Index{z} * plane + place), math::fromCentre(z, k.shape.z));
        };
        int z = blockIdx.y * depth;
#pragma unroll 1
        for (; Unroll > 1 && z + Unroll <= end; z += Unroll) {
#pragma unroll
            for (int i = 0; i < Unroll; ++i) add(z + i);
        }
#pragma unroll 1
        for (; z < end; ++z) add(z);
    }
    float sums[padded] = {};
    line.spread(math::fromCentre(place % k.shape.x, k.shape.x), math::fromCentre(place / k.shape.x, k.shape.y), 0.F,
                [&](int index, float value) { sums[index] = value; });
#pragma unroll
    for (int first = 0; first < padded; first += warp)
        ofWarp[threadIdx.x / warp][first + lane] = sumToLanes(sums + first);
    __syncthreads();

    const auto acrossWarps = [&] {
        double total = 0;
        for (int w = 0; w < warps; ++w) total += ofWarp[w][threadIdx.x];
        return total;
    };
    const int blocks = gridDim.x * gridDim.y;
    const Out own = partial.slice(Index{volume} * blocks, blocks);
    if (threadIdx.x < padded) {
        own.row(blockIdx.y * gridDim.x + blockIdx.x)[threadIdx.x] = static_cast<float>(acrossWarps());
        __threadfence();
    }
    __syncthreads();
    if (threadIdx.x == 0) isLast = atomicInc(counters + volume, blocks - 1) == blocks - 1;
    __syncthreads();
    if (!isLast) return;

    for (int first = 0; first < padded; first += warp) {
        double total = 0;
#pragma unroll 8
        for (int block = threadIdx.x / warp; block < blocks; block += warps)
            total += __ldcg(own.row(block) + first + lane);
        ofWarp[threadIdx.x / warp][first + lane] = total;
    }
    __syncthreads();
    if (threadIdx.x < sumCount<K>) k.sums.row(volume)[threadIdx.x] = acrossWarps();
}

/// The depth depends on the shape alone, so a scan's sums are the same in whatever batch it comes.
template <int Threads, int Unroll, class K> void reduce(Device& device, const K& k, int depth) {
    const dim3 blocks(blocksFor(k.shape.step(2), Threads), blocksFor(k.shape.z, depth), k.sums.rows);
    const Out partial = device.workspace(Index{blocks.x} * blocks.y * blocks.z, sumCount<K>);
    device.launch(sumMoments<K, Threads, Unroll>, {blocks, Threads}, k, depth, partial, device.counters());
}

} // namespace

void run(Device& device, const AMatrix& k) {
    for (Index first = 0; first < k.sums.rows; first += Device::counterCount) {
        AMatrix part = k;
        part.sums = k.sums.slice(first, std::min(Device::counterCount, k.sums.rows - first));
        part.moving = k.moving.slice(first, part.sums.rows);
        reduce<128, 1>(device, part, static_cast<int>(divideUp(k.shape.z, divideUp(k.shape.z, 24))));
    }
}

void run(Device& device, const ClassicAMatrix& k) { reduce<512, 16>(device, k, 32); }

} // namespace boldscope::cuda
