#include "compute/cuda/device.cuh"
#include "compute/cuda/pack.cuh"
#include "compute/math/boxcar.hpp"
#include "compute/math/series.hpp"

namespace boldscope::cuda {
namespace {

constexpr int seriesThreads = 128;
constexpr int scanThreads = 1024;
constexpr int bankWidths = 32;

__global__ void voxelMoments(const VoxelMoments k, Index width) {
    const Index voxel = globalThread();
    if (voxel >= width) return;
    math::Moments<float> moments{k.series.row(k.scans.data[0])[voxel]};
#pragma unroll 8
    for (Index scan = 0; scan < k.scans.columns; ++scan) moments.add(k.series.row(k.scans.data[scan])[voxel]);
    moments.finish(k, voxel);
}

__global__ void __launch_bounds__(scanThreads) scanMoments(const ScanMoments k) {
    __shared__ double partial[2][scanThreads / warp];
    float sums[2] = {};
#pragma unroll 4
    for (Index voxel = threadIdx.x; voxel < k.series.columns; voxel += scanThreads) {
        math::addScanMoments(k, blockIdx.x, voxel, sums[0], sums[1]);
    }
    for (int i = 0; i < 2; ++i) {
        const double total = warpSum<double>(sums[i]);
        if (threadIdx.x % warp == 0) partial[i][threadIdx.x / warp] = total;
    }
    __syncthreads();
    if (threadIdx.x >= 2 * warp) return;
    const double total = warpSum(partial[threadIdx.x / warp][threadIdx.x % warp]);
    if (threadIdx.x % warp == 0) k.sums.row(threadIdx.x / warp)[blockIdx.x] = total;
}

/// A thread sums the boxcars that end at one sample. Its warp turns them through shared memory, to write whole lines.
__global__ void __launch_bounds__(seriesThreads) boxcarBank(const BoxcarBank k, int blocksPerRow, int lead) {
    extern __shared__ float samples[];
    // Reads between the writes would keep turning the memory bus round, so the first blocks fetch all input at once.
    const Index line = globalThread() * rowPadding;
    if (line < k.signals.rows * k.signals.stride) asm volatile("prefetch.global.L2 [%0];" ::"l"(k.signals.data + line));
    __shared__ Pack<4> turned[seriesThreads][bankWidths / 4 + 1];
    const Index row = blockIdx.x / blocksPerRow;
    const Index start = Index{blockIdx.x % blocksPerRow} * seriesThreads;
    for (int i = threadIdx.x; i < lead + seriesThreads; i += seriesThreads) {
        const Index sample = start + i - lead;
        samples[i] = sample >= 0 && sample < k.signals.columns ? k.signals.row(row)[sample] : 0;
    }
    __syncthreads();
    const int lane = threadIdx.x % warp;
    const int firstOfWarp = threadIdx.x - lane;
    float sum = 0;
    for (int first = 0; first < k.widths; first += bankWidths) {
        const auto scaled = first == 0 ? math::widenBoxcar<bankWidths>(samples + lead + threadIdx.x, 0, sum)
                                       : math::widenBoxcar<bankWidths>(samples + lead + threadIdx.x, first, sum);
#pragma unroll
        for (int i = 0; i < bankWidths; i += 4)
            turned[threadIdx.x][i / 4] = {scaled[i], scaled[i + 1], scaled[i + 2], scaled[i + 3]};
        __syncwarp();
#pragma unroll
        for (int step = 0; step < bankWidths / 4; ++step) {
            const int end = firstOfWarp + 4 * step + lane / 8;
            const int width = first + 4 * (lane % 8);
            if (start + end >= k.signals.columns || width >= k.widths) continue;
            float* out = k.bank.row(row) + (start + end) * k.widths + width;
            const Pack<4> values = turned[end][lane % 8];
            if (k.widths % 4 == 0) {
                __stcs(reinterpret_cast<float4*>(out), {values[0], values[1], values[2], values[3]});
                continue;
            }
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                if (width + i < k.widths) out[i] = values[i];
            }
        }
        __syncwarp();
    }
}

__global__ void __launch_bounds__(seriesThreads, 3) bestBoxcar(const __grid_constant__ BestBoxcar k, Index width) {
    const Index voxel = globalThread();
    if (voxel >= width) return;
    const auto sample = [&](int scan) { return scan >= 0 ? k.series.row(scan)[voxel] : 0.F; };
    float best = 0;
    float end = 0;
    math::searchBoxcars<bankWidths>(k, voxel, 0, sample, best, end);
    for (int first = bankWidths; first < k.scales.rows; first += bankWidths) {
        math::searchBoxcars<bankWidths>(k, voxel, first, sample, best, end);
    }
    math::finishBoxcar(k, voxel, end, [&](int back) { return sample(static_cast<int>(end) - back); });
}

__global__ void streamRead(const StreamRead k) {
    float largest = 0;
    const Index column = 4 * globalThread();
#pragma unroll 8
    for (Index row = 0; row < k.values.rows; ++row) {
        const auto values = column < k.values.columns ? Pack<4>::at(k.values.row(row) + column) : Pack<4>{};
        largest = fmaxf(largest, fmaxf(fmaxf(values[0], values[1]), fmaxf(values[2], values[3])));
    }
    if (__any_sync(wholeWarp, largest > 0)) raiseTo(k.largest.data, largest);
}

} // namespace

void run(Device& device, const VoxelMoments& k) {
    const Index width = roundUp(k.series.columns, rowPadding);
    device.launch(voxelMoments, {blocksFor(width, seriesThreads), seriesThreads}, k, width);
}

void run(Device& device, const ScanMoments& k) {
    device.launch(scanMoments, {blocksFor(k.series.rows, 1), scanThreads}, k);
}

void run(Device& device, const BoxcarBank& k) {
    const int blocksPerRow = static_cast<int>(blocksFor(k.signals.columns, seriesThreads));
    const int lead = static_cast<int>(roundUp(k.widths, bankWidths));
    device.launch(
        boxcarBank,
        {blocksFor(k.signals.rows * blocksPerRow, 1), seriesThreads, (lead + seriesThreads) * Index{sizeof(float)}}, k,
        blocksPerRow, lead);
}

void run(Device& device, const BestBoxcar& k) {
    const Index width = roundUp(k.series.columns, rowPadding);
    device.launch(bestBoxcar, {blocksFor(width, seriesThreads), seriesThreads}, k, width);
}

void run(Device& device, const StreamRead& k) {
    device.launch(streamRead, {blocksFor(k.values.columns, 4 * seriesThreads), seriesThreads}, k);
}

} // namespace boldscope::cuda
