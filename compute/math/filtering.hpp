#pragma once

#include "compute/math/number.hpp"

namespace boldscope::math {

/// Filters along time make this many outputs at once.
constexpr int filterBlock = 8;
BOLDSCOPE_SHARED int inBlocks(Index count) { return static_cast<int>(roundUp(count, filterBlock)); }

/// out[i] = Σₖ taps[k] · signal[k + i]. `count` is a multiple of the block, and signal has count + 7 values.
template <class F> BOLDSCOPE_SHARED Registers<F, filterBlock> correlate(Scratch<F> taps, int count, Scratch<F> signal) {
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
