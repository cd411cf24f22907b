#include "compute/cpu/clusters.hpp"
#include "compute/cpu/simd.hpp"
#include "compute/math/voxel_kernels.hpp"

namespace boldscope::BOLDSCOPE_ISA {

using boldscope::run; // cluster searches follow pointers, and gain nothing from vectors

template <math::VoxelKernel K> void run(const K& kernel) {
    forVoxels(math::workOf(kernel), [&](Index voxel, math::Scratch<Batch> scratch) {
        // A local copy: the compiler must otherwise assume that vector stores change the arguments.
        const K local = kernel;
        math::apply(local, voxel, scratch);
    });
}

void execute(Kernel kernel) {
    std::visit([](const auto* arguments) { run(*arguments); }, kernel);
}

} // namespace boldscope::BOLDSCOPE_ISA
