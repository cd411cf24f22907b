#include "compute/cuda/device.cuh"
#include "compute/math/voxel_kernels.hpp"

namespace boldscope::cuda {
namespace {

constexpr int voxelThreads = 64;

template <class K>
__global__ void __launch_bounds__(voxelThreads, 8)
    withSharedScratch(const __grid_constant__ K kernel, Index width, int scratch) {
    extern __shared__ float shared[];
    const Index voxel = globalThread();
    if (voxel < width)
        math::apply(kernel, voxel,
                    math::Scratch<float>{shared + threadIdx.x / warp * scratch * warp + threadIdx.x % warp});
}

/// A fixed set of threads works through the voxels, so that their scratch has a bounded size.
template <class K>
__global__ void __launch_bounds__(voxelThreads)
    withGlobalScratch(const __grid_constant__ K kernel, Index width, Out scratch) {
    const math::Scratch<float> own{scratch.row(globalThread() / warp) + threadIdx.x % warp};
    for (Index voxel = globalThread(); voxel < width; voxel += Index{gridDim.x} * blockDim.x)
        math::apply(kernel, voxel, own);
}

} // namespace

template <math::VoxelKernel K> void run(Device& device, const K& kernel) {
    const math::VoxelWork work = math::workOf(kernel);
    const Index width = roundUp(work.voxels, rowPadding);
    const Index warpBytes = Index{work.scratch} * warp * Index{sizeof(float)};
    const auto& properties = device.properties();
    // With fewer warps to a multiprocessor than this, shared memory's speed no longer makes up for the idle time.
    constexpr Index fewestWarps = 6;
    if ((warpBytes + 1024) * fewestWarps <= static_cast<Index>(properties.sharedMemPerMultiprocessor)) {
        device.launch(withSharedScratch<K>,
                      {blocksFor(width, voxelThreads), voxelThreads, warpBytes * (voxelThreads / warp)}, kernel, width,
                      work.scratch);
        return;
    }
    constexpr Index warpsPerMultiprocessor = 24;
    const Index affordable = static_cast<Index>(properties.totalGlobalMem / 16) / warpBytes;
    const Index warps = std::min({width / warp, properties.multiProcessorCount * warpsPerMultiprocessor, affordable});
    const unsigned blocks = blocksFor(warps * warp, voxelThreads);
    const auto scratch = device.temporary(Index{blocks} * (voxelThreads / warp), Index{work.scratch} * warp);
    device.launch(withGlobalScratch<K>, {blocks, voxelThreads}, kernel, width, Out(scratch));
}

void execute(Device& device, Kernel kernel) {
    std::visit(
        [&](const auto* arguments) {
            device.startKernel(arguments->name);
            run(device, *arguments);
        },
        kernel);
}

} // namespace boldscope::cuda
