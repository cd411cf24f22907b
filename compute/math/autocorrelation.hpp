#pragma once

#include "compute/kernels/series.hpp"
#include "compute/math/least_squares.hpp"

namespace boldscope::math {

template <class F> BOLDSCOPE_SHARED F correlationOf(F covariance, F variance) {
    return select(variance > F(tiny), min(max(covariance / max(variance, F(tiny)), F(-1.F)), F(1.F)), F(0.F));
}

/// The least-squares step over the scans that a kernel skips, in a series whose mean is 0.
template <class F> class Step {
public:
    BOLDSCOPE_SHARED Step(const Autocorrelation& k, Index voxel, Scratch<F> stretch) {
        if (!k.skipped.given()) return;
        first_ = at<F>(k.skipped, 0, voxel);
        last_ = at<F>(k.skipped, 1, voxel);
        F sum(0.F);
        for (int start = 0; start < k.series.rows; start += stretchScans) {
            loadStretch(k.series, voxel, F(0.F), start, stretch);
            for (int i = 0; i < stretchScans; ++i) sum = sum + select(covers(start + i), stretch[i], F(0.F));
        }
        const F width = max(last_ - first_ + F(1.F), F(1.F));
        inside_ = sum / width;
        outside_ = -sum / max(F(static_cast<float>(k.series.rows)) - width, F(1.F));
    }
    BOLDSCOPE_SHARED void subtractFrom(Scratch<F> stretch, int start, int scans) const {
        for (int i = 0; i < stretchScans && start + i < scans; ++i)
            stretch.set(i, stretch[i] - select(covers(start + i), inside_, outside_));
    }

private:
    BOLDSCOPE_SHARED auto covers(int scan) const {
        const F now(static_cast<float>(scan));
        return (now >= first_) && (now <= last_);
    }

    F first_ = F(0.F);
    F last_ = F(0.F);
    F inside_ = F(0.F);
    F outside_ = F(0.F);
};

BOLDSCOPE_SHARED VoxelWork workOf(const Autocorrelation& k) {
    return {k.series.columns, 2 * inBlocks(k.correlation.rows + 1) + stretchScans};
}

template <class F> BOLDSCOPE_SHARED void apply(const Autocorrelation& k, Index voxel, Scratch<F> covariance) {
    const int lags = inBlocks(k.correlation.rows + 1);
    const Scratch<F> window = covariance.from(lags);
    const Scratch<F> stretch = window.from(lags);
    covariance.clear(0, 2 * lags);
    const Step<F> step(k, voxel, stretch);
    for (int start = 0; start < k.series.rows; start += stretchScans) {
        loadStretch(k.series, voxel, F(0.F), start, stretch);
        if (k.skipped.given()) step.subtractFrom(stretch, start, rowsOf(k.series));
        for (int lag = 0; lag < lags; lag += filterBlock) {
            const auto sums = correlate(stretch, stretchScans, stretch.from(1 - filterBlock - lag));
            BOLDSCOPE_UNROLL
            for (int i = 0; i < filterBlock; ++i)
                covariance.set(lag + i, covariance[lag + i] + sums[filterBlock - 1 - i]);
        }
        slide(window, lags);
    }
    for (int lag = 1; lag <= k.correlation.rows; ++lag)
        put(k.correlation, lag - 1, voxel, correlationOf(covariance[lag], covariance[0]));
    put(k.squares, 0, voxel, covariance[0]);
}

} // namespace boldscope::math
