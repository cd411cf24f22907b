#include "compute/math/permutation.hpp"

#include "compute/cpu/simd.hpp"

namespace boldscope::BOLDSCOPE_ISA {
namespace {

using Tile = math::Registers<Batch, shuffleTile>;

void fitTile(const ShuffledFit k, Index tile, const float* packed, Index first, Index batches) {
    const Index scans = k.residuals.rows;
    Tile largest;
    for (Index batch = 0; batch < batches; ++batch) {
        const float* values = packed + batch * scans * lanes;
        const auto dots = [&](int column, const auto& of) {
            const float* designs = k.tiles.row(tile) + column * scans * shuffleTile;
            Tile sums;
            for (Index scan = 0; scan < scans; ++scan) {
                sums.addScaled(of(Batch::load_unaligned(values + scan * lanes)), designs + scan * shuffleTile);
            }
            return sums;
        };
        const Tile scores = k.columns.count() == 1 ? dots(0, [](Batch value) { return value; })
                                                   : math::partialCorrelations<Batch>(k.columns, dots);
        BOLDSCOPE_UNROLL
        for (int i = 0; i < shuffleTile; ++i) {
            if (k.maps.given()) math::put(k.maps, tile * shuffleTile + i, first + batch * lanes, scores[i]);
            else largest[i] = xsimd::max(largest[i], k.twoSided ? xsimd::abs(scores[i]) : scores[i]);
        }
    }
    for (int i = 0; i < shuffleTile && k.maxima.given(); ++i)
        raiseTo(k.maxima.data + tile * shuffleTile + i, largest[i]);
}

} // namespace

void run(const SignedPermutation& k) {
    const int size = static_cast<int>(k.order.columns);
    const Index groups = k.values.columns / size;
    parallelRanges(k.order.rows * groups, [k, size, groups](Index begin, Index end) {
        for (Index task = begin; task < end; ++task) {
            const Index pattern = task / groups;
            const Index start = task % groups * size;
            double* out = k.shuffled.row(pattern) + start;
            for (int i = 0; i < size; ++i) {
                out[i] = math::shuffledValue(k.values.data + start, k.order.row(pattern), k.signs.row(pattern), i);
            }
        }
    });
}

void run(const TileShuffles& k) {
    parallelFor(k.tiles.rows, [k](Index tile) {
        for (Index entry = 0; entry < k.tiles.columns; ++entry)
            k.tiles.row(tile)[entry] = math::tiledValue(k, tile, entry);
    });
}

void run(const ShuffledFit& k) {
    // A stretch of voxels is packed once, and stays in the second-level cache while all shuffles pass over it.
    constexpr Index cachedFloats = 32 << 10;
    const Index scans = k.residuals.rows;
    const Index stretch = roundUp(divideUp(cachedFloats, scans), rowPadding);
    const Index width = roundUp(k.residuals.columns, rowPadding);
    parallelFor(divideUp(width, stretch), [&](Index part) {
        const Index first = part * stretch;
        const Index batches = least(stretch, width - first) / lanes;
        float* packed = threadScratch(stretch * scans);
        for (Index scan = 0; scan < scans; ++scan) {
            for (Index batch = 0; batch < batches; ++batch) {
                math::at<Batch>(k.residuals, scan, first + batch * lanes)
                    .store_unaligned(packed + (batch * scans + scan) * lanes);
            }
        }
        for (Index tile = 0; tile < k.tiles.rows; ++tile) fitTile(k, tile, packed, first, batches);
    });
}

} // namespace boldscope::BOLDSCOPE_ISA
