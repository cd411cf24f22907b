#pragma once

#include "compute/kernels/glm.hpp"
#include "compute/math/filtering.hpp"

namespace boldscope::math {

template <class F> BOLDSCOPE_SHARED F tStatistic(F effect, F variance) {
    return select(variance > F(0.F), effect * inverseSqrt(max(variance, F(tiny))), F(0.F));
}

/// What one pass over a series gathers beside its projections.
template <class F> struct SeriesSums {
    F squares = F(0.F);
    F lagProduct = F(0.F);
    F previous = F(0.F);

    BOLDSCOPE_SHARED void add(F value) {
        squares = value * value + squares;
        lagProduct = value * previous + lagProduct;
        previous = value;
    }
};

/// Turns a voxel's projections, which arrive a few columns at a time, into its least-squares fit.
template <class F> class OlsFit {
public:
    BOLDSCOPE_SHARED void take(const FitOls& fit, int column, F projection) {
        if (column >= fit.rank) return;
        const F share(fit.constantShare.given() ? fit.constantShare.data[column] : 0.F);
        explained_ = projection * projection + explained_;
        total_ = projection * share + total_;
        last_ = projection;
        lastShare_ = share;
    }
    BOLDSCOPE_SHARED void finish(const FitOls& fit, Index voxel, F offset, const SeriesSums<F>& sums) const {
        const F residualSquares = max(sums.squares - explained_, F(0.F));
        put(fit.residualSquares, 0, voxel, residualSquares);
        put(fit.mean, 0, voxel, offset + total_ / F(fit.scans));
        if (fit.lastT.given())
            put(fit.lastT, 0, voxel, tStatistic(last_ + offset * lastShare_, residualSquares / F(fit.dof)));
        if (fit.lagProduct.given()) put(fit.lagProduct, 0, voxel, sums.lagProduct);
    }

private:
    F explained_ = F(0.F);
    F total_ = F(0.F);
    F last_ = F(0.F);
    F lastShare_ = F(0.F);
};

/// Copies a series, minus its first value if it is to be centred, and returns what was subtracted.
template <class F> BOLDSCOPE_SHARED F loadSeries(In series, Index voxel, bool centred, Scratch<F> out) {
    const F offset = centred ? at<F>(series, 0, voxel) : F(0.F);
    for (int scan = 0; scan < series.rows; ++scan) {
#ifndef __CUDACC__
        // Scans lie pages apart, where the processor's own prefetcher does not look.
        __builtin_prefetch(series.row(scan) + voxel + rowPadding, 0, 2);
#endif
        out.set(scan, at<F>(series, scan, voxel) - offset);
    }
    return offset;
}

template <class F, class Take> BOLDSCOPE_SHARED void project(Scratch<F> signal, In basis, Take&& take) {
    for (int first = 0; first < basis.columns; first += filterBlock) {
        Registers<F, filterBlock> sums;
        for (int scan = 0; scan < basis.rows; ++scan) sums.addScaled(signal[scan], basis.row(scan) + first);
        BOLDSCOPE_UNROLL
        for (int i = 0; i < filterBlock; ++i) {
            if (first + i < basis.columns) take(first + i, sums[i]);
        }
    }
}

/// Subtracts the fit from a signal that is zero from its end to the next whole block, as the result then is.
template <class F> BOLDSCOPE_SHARED void subtractFit(Scratch<F> signal, In basisRows, Scratch<F> projections) {
    for (int first = 0; first < basisRows.columns; first += filterBlock) {
        Registers<F, filterBlock> fitted;
        for (int column = 0; column < basisRows.rows; ++column) {
            fitted.addScaled(projections[column], basisRows.row(column) + first);
        }
        BOLDSCOPE_UNROLL
        for (int i = 0; i < filterBlock; ++i) signal.set(first + i, signal[first + i] - fitted[i]);
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const Residuals& k) {
    return {k.series.columns,
            inBlocks(k.series.rows) + 2 * inBlocks(k.filter.rows) + filterBlock + rowsOf(k.projections)};
}

template <class F> BOLDSCOPE_SHARED void apply(const Residuals& k, Index voxel, Scratch<F> signal) {
    const int taps = inBlocks(k.filter.rows);
    const int end = inBlocks(k.series.rows) + taps + filterBlock;
    const Scratch<F> reversed = signal.from(end);
    const Scratch<F> projections = reversed.from(taps);
    loadSeries(k.series, voxel, k.centred, signal);
    signal.clear(rowsOf(k.series), end + taps);
    projections.fill(k.projections, voxel);
    subtractFit(signal, k.basisRows, projections);
    const int outputs = rowsOf(k.residuals);
    if (k.filter.given()) {
        for (int i = 0; i < k.filter.rows; ++i) reversed.set(i, at<F>(k.filter, k.filter.rows - 1 - i, voxel));
        correlate(reversed, taps, signal, signal, outputs);
    }
    const F scale = k.length > 0 ? tStatistic(F(k.length), sumOfSquares(signal, outputs)) : F(1.F);
    for (int scan = 0; scan < outputs; ++scan) put(k.residuals, scan, voxel, scale * signal[scan]);
}

} // namespace boldscope::math
