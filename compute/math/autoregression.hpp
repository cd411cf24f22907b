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

/// Fits a step over scans [first, last] and subtracts it.
template <class F> BOLDSCOPE_SHARED void level(Scratch<F> signal, int scans, F first, F last) {
    F inside(0.F);
    for (int scan = 0; scan < scans; ++scan) {
        const F now(static_cast<float>(scan));
        inside = inside + select((now >= first) && (now <= last), signal[scan], F(0.F));
    }
    const F width = max(last - first + F(1.F), F(1.F));
    const F outsideMean = -inside / max(F(static_cast<float>(scans)) - width, F(1.F));
    for (int scan = 0; scan < scans; ++scan) {
        const F now(static_cast<float>(scan));
        signal.set(scan, signal[scan] - select((now >= first) && (now <= last), inside / width, outsideMean));
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const ResidualCorrelation& k) {
    return {k.series.columns, inBlocks(k.series.rows) + 2 * inBlocks(k.correlation.rows + 1) + rowsOf(k.projections)};
}

template <class F> BOLDSCOPE_SHARED void apply(const ResidualCorrelation& k, Index voxel, Scratch<F> signal) {
    const int scans = inBlocks(k.series.rows);
    const int lags = inBlocks(k.correlation.rows + 1);
    const Scratch<F> covariance = signal.from(scans + lags);
    const Scratch<F> projections = covariance.from(lags);
    loadSeries(k.series, voxel, k.projections.given(), signal);
    signal.clear(rowsOf(k.series), scans + lags);
    projections.fill(k.projections, voxel);
    subtractFit(signal, k.basisRows, projections);
    if (k.skipped.given()) level(signal, rowsOf(k.series), at<F>(k.skipped, 0, voxel), at<F>(k.skipped, 1, voxel));
    correlate(signal, scans, signal, covariance, lags);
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
    return {k.series.columns, inBlocks(k.series.rows) + 6 * inBlocks(k.out.filter.rows) + filterBlock};
}

/// The exact precision of a stationary autoregression is AᵀA − BᵀB (Gohberg–Semencul): A is the filter started from
/// rest, and B holds its taps' overhang before the first scan. So no scan is lost.
template <class F> BOLDSCOPE_SHARED void apply(const ProjectWhitened& k, Index voxel, Scratch<F> filter) {
    const int order = rowsOf(k.correlation);
    const int scans = rowsOf(k.series);
    const int taps = inBlocks(order + 1);
    const Scratch<F> reversed = filter.from(taps);
    const Scratch<F> overhang = reversed.from(taps);
    const Scratch<F> padded = overhang.from(taps);
    const Scratch<F> signal = padded.from(order);
    filter.clear(0, 3 * taps + order);
    const F weight = max(at<F>(k.weight, 0, voxel), F(tiny));
    for (int i = 0; i < order; ++i) overhang.set(i, at<F>(k.correlation, i, voxel) / weight);
    fitFilter(overhang, order, filter);
    for (int i = 0; i <= order; ++i) {
        reversed.set(i, filter[order - i]);
        put(k.out.filter, i, voxel, filter[i]);
    }

    loadSeries(k.series, voxel, true, signal);
    signal.clear(scans, inBlocks(scans) + taps + filterBlock);
    for (int m = 0; m < order; ++m) {
        F sum(0.F);
        for (int j = 0; j < order - m; ++j) sum = filter[m + 1 + j] * signal[j] + sum;
        overhang.set(m, sum);
    }
    correlate(reversed, taps, padded, padded, scans);
    padded.clear(scans, inBlocks(scans) + taps + filterBlock);
    put(k.out.squares, 0, voxel, sumOfSquares(padded, scans) - sumOfSquares(overhang, order));

    correlate(filter, taps, padded, padded, scans);
    for (int j = 0; j < order; ++j) {
        F sum = padded[j];
        for (int m = 0; m < order - j; ++m) sum = sum - filter[m + 1 + j] * overhang[m];
        padded.set(j, sum);
    }
    project(padded, k.basis, [&](int column, F value) { put(k.out.projections, column, voxel, value); });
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
