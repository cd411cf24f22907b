#pragma once

#include "compute/kernels/series.hpp"
#include "compute/math/number.hpp"

// Every sum here is built from its own samples only. A running sum would drift on a long row with a large baseline.
namespace boldscope::math {

/// Extends `sum` backwards from `*end` over widths first + 1 … first + Count, and gives each over its root.
template <int Count, class F> BOLDSCOPE_SHARED Registers<F, Count> widenBoxcar(const float* end, int first, F& sum) {
    Registers<F, Count> scaled;
    BOLDSCOPE_UNROLL
    for (int i = 0; i < Count; ++i) {
        sum = sum + load<F>(end - first - i);
        scaled[i] = sum * F(inverseSqrt(static_cast<float>(first + i + 1)));
    }
    return scaled;
}

BOLDSCOPE_SHARED VoxelWork workOf(const BoxcarScales& k) { return {k.scales.columns, 0}; }

template <class F> BOLDSCOPE_SHARED void apply(const BoxcarScales& k, Index voxel, Scratch<F> /*unused*/) {
    const F variance = at<F>(k.squares, 0, voxel) / F(k.scans);
    F growth(1.F);
    F ofSum(0.F);
    for (int width = 1; width <= k.scales.rows; ++width) {
        ofSum = ofSum + growth;
        const F total = variance * max(ofSum, F(0.05F));
        put(k.scales, width - 1, voxel, select(total > F(tiny), inverseSqrt(max(total, F(tiny))), F(0.F)));
        if (width < k.scales.rows) growth = growth + F(2.F) * at<F>(k.correlation, width - 1, voxel);
    }
}

/// Finds the scan at which the best of widths first + 1 … first + Count ends, if that beats `best`.
/// `sample(scan)` gives 0 before the start.
template <int Count, class F, class Sample>
BOLDSCOPE_SHARED void searchBoxcars(const BestBoxcar& k, Index voxel, int first, const Sample& sample, F& best,
                                    F& bestEnd) {
    constexpr int ahead = 4;
    Registers<F, Count> sums;
    Registers<F, Count> scales;
    BOLDSCOPE_UNROLL
    for (int i = 0; i < Count; ++i) {
        if (first + i < k.scales.rows) scales[i] = at<F>(k.scales, first + i, voxel);
    }
    const int scans = rowsOf(k.series);
    Registers<F, ahead> coming;
    const auto fetch = [&](int start) {
        BOLDSCOPE_UNROLL
        for (int step = 0; step < ahead; ++step) coming[step] = sample(start + step < scans ? start + step : 0);
    };
    fetch(0);
    for (int start = 0; start < scans; start += ahead) {
        const Registers<F, ahead> values = coming;
        fetch(start + ahead);
        BOLDSCOPE_UNROLL
        for (int step = 0; step < ahead; ++step) {
            const int scan = start + step;
            if (scan >= scans) break;
            BOLDSCOPE_UNROLL
            for (int i = Count - 1; i > 0; --i) sums[i] = sums[i - 1] + values[step];
            sums[0] = values[step];
            for (int back = 1; back <= first; ++back) sums[0] = sums[0] + sample(scan - back);
            Registers<F, 3> largest;
            BOLDSCOPE_UNROLL
            for (int i = 0; i < Count; i += 2) {
                largest[i % 3] = largestOf(largest[i % 3], abs(sums[i]) * scales[i], abs(sums[i + 1]) * scales[i + 1]);
            }
            const F here = largestOf(largest[0], largest[1], largest[2]);
            bestEnd = select(here > best, F(static_cast<float>(scan)), bestEnd);
            best = max(best, here);
        }
    }
}

/// Given where the best boxcar ends, finds its width and sign. `before(n)` is the sample n scans before that end.
template <class F, class Before>
BOLDSCOPE_SHARED void finishBoxcar(const BestBoxcar& k, Index voxel, F end, const Before& before) {
    F sum(0.F);
    F score(0.F);
    F start = end;
    constexpr int together = 16;
    const int widths = rowsOf(k.scales);
    for (int first = 0; first < widths; first += together) {
        // Each voxel reads other scans here, so many loads must be under way at once.
        Registers<F, together> values;
        Registers<F, together> scales;
        BOLDSCOPE_UNROLL
        for (int i = 0; i < together; ++i) {
            const int back = first + i < widths ? first + i : 0;
            values[i] = before(back);
            scales[i] = at<F>(k.scales, back, voxel) * F(first + i < widths ? 1.F : 0.F);
        }
        BOLDSCOPE_UNROLL
        for (int i = 0; i < together; ++i) {
            sum = sum + values[i];
            const auto better = abs(sum * scales[i]) > abs(score);
            start = select(better, max(end - F(static_cast<float>(first + i)), F(0.F)), start);
            score = select(better, sum * scales[i], score);
        }
    }
    put(k.best, 0, voxel, start);
    put(k.best, 1, voxel, end);
    put(k.best, 2, voxel, score);
}

} // namespace boldscope::math
