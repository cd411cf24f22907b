#pragma once

#include "compute/math/number.hpp"

namespace boldscope::math {

/// Filters along time make this many outputs at once.
constexpr int filterBlock = 8;
BOLDSCOPE_SHARED int inBlocks(Index count) { return static_cast<int>(roundUp(count, filterBlock)); }

/// A series passes through a voxel's scratch this many scans at a time, so that scratch stays small enough for a GPU's
/// shared memory however long the run is.
constexpr int stretchScans = rowPadding;
BOLDSCOPE_SHARED int inStretches(Index scans) { return static_cast<int>(roundUp(scans, stretchScans)); }

/// Keeps the `history` values that follow a stretch, as the start of the next window. `history` is a multiple of 4.
template <class F> BOLDSCOPE_SHARED void slide(Scratch<F> window, int history) {
    for (int first = 0; first < history; first += 4) {
        BOLDSCOPE_UNROLL
        for (int i = 0; i < 4; ++i) window.set(first + i, window[first + i + stretchScans]);
    }
}

/// sums[i] += Σₖ taps[k] · signal[k + i]. Each value of the signal is loaded once.
template <class F, int Outputs, int Count>
BOLDSCOPE_SHARED void addCorrelation(Registers<F, Outputs>& sums, const Registers<F, Count>& taps, Scratch<F> signal) {
    BOLDSCOPE_UNROLL
    for (int place = 0; place < Outputs + Count - 1; ++place) {
        const F value = signal[place];
        BOLDSCOPE_UNROLL
        for (int k = 0; k < Count; ++k) {
            if (place >= k && place - k < Outputs) sums[place - k] = taps[k] * value + sums[place - k];
        }
    }
}

/// out[i] = Σₖ taps[k] · signal[k + i]. `count` is a multiple of the block, and signal has count + 7 values.
template <class F> BOLDSCOPE_SHARED Registers<F, filterBlock> correlate(Scratch<F> taps, int count, Scratch<F> signal) {
    Registers<F, filterBlock> sums;
    for (int first = 0; first < count; first += filterBlock) {
        Registers<F, filterBlock> block;
        BOLDSCOPE_UNROLL
        for (int k = 0; k < filterBlock; ++k) block[k] = taps[first + k];
        addCorrelation(sums, block, signal.from(first));
    }
    return sums;
}

/// Correlates a whole signal. `out` may be `signal` itself, or start before it.
template <class F>
BOLDSCOPE_SHARED void correlate(Scratch<F> taps, int count, Scratch<F> signal, Scratch<F> out, int outputs) {
    for (int first = 0; first < outputs; first += filterBlock) {
        const auto sums = correlate(taps, count, signal.from(first));
        BOLDSCOPE_UNROLL
        for (int i = 0; i < filterBlock; ++i) out.set(first + i, sums[i]);
    }
}

template <class F> BOLDSCOPE_SHARED F sumOfSquares(Scratch<F> values, int count) {
    F sum(0.F);
    for (int i = 0; i < count; ++i) sum = values[i] * values[i] + sum;
    return sum;
}

/// Reflects an index about the first and the last of `count` samples.
BOLDSCOPE_SHARED int mirrored(int index, int count) {
    if (count == 1) return 0;
    while (index < 0 || index >= count) index = index < 0 ? -index : 2 * (count - 1) - index;
    return index;
}

} // namespace boldscope::math
