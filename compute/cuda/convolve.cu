#include "compute/cuda/convolve.cuh"
#include "compute/math/filtering.hpp"

namespace boldscope::cuda {
namespace {

constexpr int convolveThreads = 256;
constexpr int scansPerThread = 4; // they share the index arithmetic and the taps

__global__ void __launch_bounds__(convolveThreads)
    convolveAxis(In in, const int* scans, Out out, int voxels, int step, int length, In taps, Edge edge) {
    const int voxel = static_cast<int>(globalThread());
    if (voxel >= voxels) return;
    const int position = voxel / step % length;
    const int count = static_cast<int>(taps.columns);
    const Index firstScan = Index{blockIdx.y} * scansPerThread;
    const float* lines[scansPerThread];
    float sums[scansPerThread] = {};
#pragma unroll
    for (int i = 0; i < scansPerThread; ++i) {
        const Index scan = min(firstScan + i, out.rows - 1);
        lines[i] = in.row(scans != nullptr ? scans[scan] : scan) + voxel - position * step;
    }
#pragma unroll 2
    for (int tap = 0; tap < count; ++tap) {
        const int wanted = position + tap - count / 2;
        if (edge == Edge::Zero && (wanted < 0 || wanted >= length)) continue;
        const int offset = math::mirrored(wanted, length) * step;
#pragma unroll
        for (int i = 0; i < scansPerThread; ++i) sums[i] += taps.data[tap] * lines[i][offset];
    }
#pragma unroll
    for (int i = 0; i < scansPerThread; ++i) {
        if (firstScan + i < out.rows) out.row(firstScan + i)[voxel] = sums[i];
    }
}

} // namespace

Index scansAtOnce(const Device& device, Index voxels) {
    constexpr Index gridHeightLimit = 32768;
    const Index budget = std::min<Index>(256 << 20, static_cast<Index>(device.properties().totalGlobalMem / 64));
    return std::clamp<Index>(budget / (voxels * Index{sizeof(float)}), 1, gridHeightLimit);
}

void convolve(Device& device, In in, const int* scans, Out out, Shape shape, int axis, In taps, Edge edge) {
    const dim3 blocks(blocksFor(shape.voxels(), convolveThreads), blocksFor(out.rows, scansPerThread));
    device.launch(convolveAxis, {blocks, convolveThreads}, in, scans, out, static_cast<int>(shape.voxels()),
                  static_cast<int>(shape.step(axis)), shape[axis], taps, edge);
}

} // namespace boldscope::cuda
