#pragma once

#include "compute/math/least_squares.hpp"

namespace boldscope::math {

/// The largest partial autocorrelation allowed. It keeps every model stationary and its normal matrix well posed.
constexpr float largestReflection = 0.97F;

/// Levinson–Durbin, from correlation[0 … order) at lags 1 … order. An estimate need not be positive definite: where
/// it stops being so, the model keeps the order it has reached.
template <class F> BOLDSCOPE_SHARED void fitFilter(Scratch<F> correlation, int order, Scratch<F> filter) {
    filter.set(0, F(1.F));
    F error(1.F);
    F alive(1.F);
    for (int m = 1; m <= order; ++m) {
        F sum(0.F);
        for (int i = 0; i < m; ++i) sum = filter[i] * correlation[m - 1 - i] + sum;
        const F wanted = -sum / error;
        alive = select(abs(wanted) > F(largestReflection), F(0.F), alive);
        const F reflection = m == 1 ? min(max(wanted, F(-largestReflection)), F(largestReflection)) : alive * wanted;
        for (int i = 1; 2 * i <= m; ++i) {
            const F low = filter[i];
            const F high = filter[m - i];
            filter.set(i, low + reflection * high);
            filter.set(m - i, high + reflection * low);
        }
        filter.set(m, reflection);
        error = error * (F(1.F) - reflection * reflection);
    }
}

/// Row `lag` of the bias correction, applied to an autocovariance (Worsley et al. 2002, NeuroImage 15:1).
template <class F> BOLDSCOPE_SHARED F corrected(In correction, int lag, Scratch<F> covariance) {
    if (!correction.given()) return covariance[lag];
    F sum(0.F);
    for (int j = 0; j < correction.columns; ++j) sum = F(correction.row(lag)[j]) * covariance[j] + sum;
    return sum;
}

template <class F> BOLDSCOPE_SHARED F correlationOf(F covariance, F variance) {
    return select(variance > F(tiny), min(max(covariance / max(variance, F(tiny)), F(-1.F)), F(1.F)), F(0.F));
}

/// The least-squares step over the scans that a kernel skips, in a series whose mean is 0.
template <class F> class Step {
public:
    BOLDSCOPE_SHARED Step(const ResidualCorrelation& k, Index voxel, Scratch<F> stretch) {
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

BOLDSCOPE_SHARED VoxelWork workOf(const ResidualCorrelation& k) {
    return {k.series.columns, 2 * inBlocks(k.correlation.rows + 1) + stretchScans + rowsOf(k.projections)};
}

template <class F> BOLDSCOPE_SHARED void apply(const ResidualCorrelation& k, Index voxel, Scratch<F> covariance) {
    const int lags = inBlocks(k.correlation.rows + 1);
    const Scratch<F> window = covariance.from(lags);
    const Scratch<F> stretch = window.from(lags);
    const Scratch<F> projections = stretch.from(stretchScans);
    covariance.clear(0, 2 * lags);
    projections.fill(k.projections, voxel);
    const F offset = offsetOf<F>(k.series, voxel, k.projections.given());
    const Step<F> step(k, voxel, stretch);
    for (int start = 0; start < k.series.rows; start += stretchScans) {
        loadStretch(k.series, voxel, offset, start, stretch);
        subtractFit(stretch, start, k.basisRows, projections);
        if (k.skipped.given()) step.subtractFrom(stretch, start, rowsOf(k.series));
        for (int lag = 0; lag < lags; lag += filterBlock) {
            const auto sums = correlate(stretch, stretchScans, stretch.from(1 - filterBlock - lag));
            BOLDSCOPE_UNROLL
            for (int i = 0; i < filterBlock; ++i)
                covariance.set(lag + i, covariance[lag + i] + sums[filterBlock - 1 - i]);
        }
        slide(window, lags);
    }
    const F variance = corrected(k.correction, 0, covariance);
    // A voxel that happens to have much slow noise also has a large variance to divide by, so a plain mean of
    // correlations is too white. This weight divides by the variance of a roughly whitened series instead.
    const F first = correlationOf(corrected(k.correction, 1, covariance), variance);
    const F weight = k.weight.given() ? F(1.F) / (F(1.F) - F(0.8F) * first) : F(1.F);
    for (int lag = 1; lag <= k.correlation.rows; ++lag) {
        put(k.correlation, lag - 1, voxel, weight * correlationOf(corrected(k.correction, lag, covariance), variance));
    }
    if (k.weight.given()) put(k.weight, 0, voxel, weight);
    if (k.squares.given()) put(k.squares, 0, voxel, covariance[0]);
}

BOLDSCOPE_SHARED VoxelWork workOf(const ProjectWhitened& k) {
    return {k.series.columns, 3 * inBlocks(k.out.filter.rows) + stretchScans + static_cast<int>(k.basis.columns)};
}

/// The exact precision of a stationary autoregression is AᵀA − BᵀB (Gohberg–Semencul): A is the filter started from
/// rest, and B holds its taps' overhang before the first scan. So no scan is lost.
template <class F> BOLDSCOPE_SHARED void apply(const ProjectWhitened& k, Index voxel, Scratch<F> filter) {
    const int order = rowsOf(k.correlation);
    const int scans = rowsOf(k.series);
    const int taps = inBlocks(order + 1);
    // The window holds the history of A y, that of y, and a stretch. Aᵀ looks ahead, so its output lags by `taps`.
    const Scratch<F> window = filter.from(taps);
    const Scratch<F> projections = window.from(2 * taps + stretchScans);
    const auto addProjections = [&](Scratch<F> values, int first, int end) {
        project(values, k.basis.slice(first, end - first),
                [&](int column, F value) { projections.set(column, projections[column] + value); });
    };
    filter.clear(0, taps);
    projections.clear(0, static_cast<int>(k.basis.columns));
    const F weight = max(at<F>(k.weight, 0, voxel), F(tiny));
    for (int i = 0; i < order; ++i) window.set(i, at<F>(k.correlation, i, voxel) / weight);
    fitFilter(window, order, filter);
    for (int i = 0; i <= order; ++i) put(k.out.filter, i, voxel, filter[i]);

    const F offset = offsetOf<F>(k.series, voxel, true);
    const Scratch<F> overhang = window.from(taps);
    const auto overhangOf = [&](Scratch<F> in, Scratch<F> out) {
        for (int m = 0; m < order; ++m) {
            F sum(0.F);
            for (int j = 0; j < order - m; ++j) sum = filter[m + 1 + j] * in[j] + sum;
            out.set(m, sum);
        }
    };
    for (int scan = 0; scan < order; ++scan) window.set(scan, offset - at<F>(k.series, scan, voxel));
    overhangOf(window, overhang);
    F squares = -sumOfSquares(overhang, order);
    overhangOf(overhang, window); // B is symmetric
    addProjections(window, 0, order);

    window.clear(0, 2 * taps);
    const Scratch<F> whitened = window.from(taps);
    for (int start = 0; start < scans + taps; start += stretchScans) {
        loadStretch(k.series, voxel, offset, start, whitened.from(taps));
        filterStretch(filter, taps, whitened);
        whitened.clear(start < scans ? scans - start : 0, stretchScans);
        squares = squares + sumOfSquares(whitened, stretchScans);
        correlate(filter, taps, window, window, stretchScans);
        const int first = start < taps ? 0 : start - taps;
        const int end = start - taps + stretchScans;
        addProjections(window.from(first - start + taps), first, end < scans ? end : scans);
        slide(window, 2 * taps);
    }
    put(k.out.squares, 0, voxel, squares);
    for (int column = 0; column < k.basis.columns; ++column) put(k.out.projections, column, voxel, projections[column]);
}

BOLDSCOPE_SHARED VoxelWork workOf(const ProjectWhitenedAr1& k) { return {k.series.columns, rowsOf(k.lagGram) + 5}; }

template <class F> BOLDSCOPE_SHARED void apply(const ProjectWhitenedAr1& k, Index voxel, Scratch<F> plain) {
    const int columns = rowsOf(k.lagGram);
    const Scratch<F> covariance = plain.from(columns);
    const Scratch<F> correlation = covariance.from(2);
    const Scratch<F> filter = correlation.from(1);
    plain.fill(k.projections.slice(0, columns), voxel);

    F lagged = at<F>(k.lagProduct, 0, voxel);
    for (int first = 0; first < columns; first += solveBlock) {
        Registers<F, solveBlock> sums;
        for (int row = 0; row < columns; ++row) sums.addScaled(plain[row], k.lagGram.row(row) + first);
        BOLDSCOPE_UNROLL
        for (int i = 0; i < solveBlock; ++i) {
            lagged = lagged + plain[first + i] * (sums[i] - at<F>(k.projections, columns + first + i, voxel));
        }
    }
    covariance.set(0, at<F>(k.residualSquares, 0, voxel));
    covariance.set(1, lagged);
    correlation.set(0, correlationOf(corrected(k.correction, 1, covariance), corrected(k.correction, 0, covariance)));
    fitFilter(correlation, 1, filter);

    // Σ⁻¹ = (1 + a²)I + aS, less a² at the two ends; a centred series starts at 0, so only its last scan counts.
    const F a = filter[1];
    const F diagonal = F(1.F) + a * a;
    const Index lastScan = k.series.rows - 1;
    const F last = at<F>(k.series, lastScan, voxel) - at<F>(k.series, 0, voxel);
    for (int column = 0; column < columns; ++column) {
        put(k.out.projections, column, voxel,
            diagonal * plain[column] + a * at<F>(k.projections, columns + column, voxel) -
                a * a * last * F(k.basis.row(lastScan)[column]));
    }
    const F squares = covariance[0] + sumOfSquares(plain, columns);
    put(k.out.squares, 0, voxel, diagonal * squares + F(2.F) * a * at<F>(k.lagProduct, 0, voxel) - a * a * last * last);
    put(k.out.filter, 0, voxel, F(1.F));
    put(k.out.filter, 1, voxel, a);
}

} // namespace boldscope::math
