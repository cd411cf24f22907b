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

/// Keeps the `history` values that follow a stretch, as the start of the next window.
template <class F> BOLDSCOPE_SHARED void slide(Scratch<F> window, int history) {
    for (int first = 0; first < history; first += filterBlock) {
        BOLDSCOPE_UNROLL
        for (int i = 0; i < filterBlock; ++i) window.set(first + i, window[first + i + stretchScans]);
    }
}

/// Taps that are read from `last` downwards.
template <class F> struct Reversed {
    Scratch<F> last;
    BOLDSCOPE_SHARED F operator[](int index) const { return last[-index]; }
};

/// out[i] = Σₖ taps[k] · signal[k + i]. `count` is a multiple of the block, and signal has count + 7 values.
template <class F, class Taps>
BOLDSCOPE_SHARED Registers<F, filterBlock> correlate(Taps taps, int count, Scratch<F> signal) {
    Registers<F, filterBlock> sums;
    for (int first = 0; first < count; first += filterBlock) {
        F window[2 * filterBlock - 1];
        BOLDSCOPE_UNROLL
        for (int i = 0; i < 2 * filterBlock - 1; ++i) window[i] = signal[first + i];
        BOLDSCOPE_UNROLL
        for (int k = 0; k < filterBlock; ++k) {
            const F tap = taps[first + k];
            BOLDSCOPE_UNROLL
            for (int i = 0; i < filterBlock; ++i) sums[i] = tap * window[k + i] + sums[i];
        }
    }
    return sums;
}

/// Correlates a whole signal. `out` may be `signal` itself, or start before it.
template <class F, class Taps>
BOLDSCOPE_SHARED void correlate(Taps taps, int count, Scratch<F> signal, Scratch<F> out, int outputs) {
    for (int first = 0; first < outputs; first += filterBlock) {
        const auto sums = correlate(taps, count, signal.from(first));
        BOLDSCOPE_UNROLL
        for (int i = 0; i < filterBlock; ++i) out.set(first + i, sums[i]);
    }
}

/// Applies a causal filter to the stretch that follows `taps` values of history. The result replaces the window's
/// start.
template <class F> BOLDSCOPE_SHARED void filterStretch(Scratch<F> filter, int taps, Scratch<F> window) {
    correlate(Reversed<F>{filter.from(taps - 1)}, taps, window.from(1), window, stretchScans);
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
