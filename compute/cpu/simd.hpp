#pragma once

#include "compute/core/parallel.hpp"
#include "compute/kernels/kernel.hpp"
#include "compute/math/number.hpp"

#include <xsimd/xsimd.hpp>

// The files that include this are compiled once per instruction set, each time into another namespace. They keep clear
// of standard containers and algorithms, whose one linked copy must run on any processor.
namespace boldscope::BOLDSCOPE_ISA {

using Batch = xsimd::batch<float>;
constexpr int lanes = Batch::size;

BOLDSCOPE_SHARED Index least(Index a, Index b) { return a < b ? a : b; }

BOLDSCOPE_SHARED float sumOfLanes(Batch value) {
#if XSIMD_VERSION_MAJOR < 9
    return xsimd::hadd(value);
#else
    return xsimd::reduce_add(value);
#endif
}

/// Stores the first `count` lanes, or all if there are fewer.
BOLDSCOPE_SHARED void storeSome(float* to, Batch value, Index count) {
    if (count >= lanes) {
        value.store_unaligned(to);
        return;
    }
    float all[lanes];
    value.store_unaligned(all);
    for (Index lane = 0; lane < count; ++lane) to[lane] = all[lane];
}

/// Raises a non-negative maximum that threads share. Such floats order as their bits do.
BOLDSCOPE_SHARED void raiseTo(float* maximum, Batch candidates) {
    int bits[lanes];
    std::memcpy(bits, &candidates, sizeof bits);
    int largest = 0;
    for (const int value : bits) largest = value > largest ? value : largest;
    int* shared = reinterpret_cast<int*>(maximum);
    int seen = __atomic_load_n(shared, __ATOMIC_RELAXED);
    while (seen < largest &&
           !__atomic_compare_exchange_n(shared, &seen, largest, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

/// Calls `work(voxel, scratch)` for each batch of voxels, the padding included.
template <class Work> void forVoxels(math::VoxelWork size, const Work& work) {
    parallelRanges(divideUp(size.voxels, rowPadding), [&](Index begin, Index end) {
        const math::Scratch<Batch> scratch{threadScratch(Index{size.scratch} * lanes)};
        for (Index voxel = begin * rowPadding; voxel < end * rowPadding; voxel += lanes) work(voxel, scratch);
    });
}

void run(const FitOls& k);
void run(const VoxelMoments& k);
void run(const ScanMoments& k);
void run(const BoxcarBank& k);
void run(const BestBoxcar& k);
void run(const StreamRead& k);
void run(const Smooth& k);
void run(const Resample& k);
void run(const Shrink& k);
void run(const GatherWindows& k);
void run(const NeighbourProducts& k);
void run(const AMatrix& k);
void run(const ClassicAMatrix& k);
void run(const SignedPermutation& k);
void run(const TileShuffles& k);
void run(const ShuffledFit& k);

} // namespace boldscope::BOLDSCOPE_ISA
