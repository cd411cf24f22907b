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

template <class F> BOLDSCOPE_SHARED F offsetOf(In series, Index voxel, bool centred) {
    return centred ? at<F>(series, 0, voxel) : F(0.F);
}

/// Copies the stretch from scan `first` on, less the offset. Past the series' end it is 0.
template <class F> BOLDSCOPE_SHARED void loadStretch(In series, Index voxel, F offset, int first, Scratch<F> out) {
    const float* next = series.row(first) + voxel;
    const int count = rowsOf(series) - first;
    Registers<F, stretchScans> values; // so that all loads are under way before the first is needed
    BOLDSCOPE_UNROLL
    for (int i = 0; i < stretchScans; ++i, next += series.stride) {
#ifndef __CUDACC__
        // Scans lie pages apart, where the processor's own prefetcher does not look.
        __builtin_prefetch(next + rowPadding, 0, 2);
#endif
        values[i] = i < count ? loadOnce<F>(next) : offset;
    }
    BOLDSCOPE_UNROLL
    for (int i = 0; i < stretchScans; ++i) out.set(i, values[i] - offset);
}

template <class F> BOLDSCOPE_SHARED void loadSeries(In series, Index voxel, F offset, Scratch<F> out) {
    for (int first = 0; first < series.rows; first += stretchScans)
        loadStretch(series, voxel, offset, first, out.from(first));
}

template <class F, class Take> BOLDSCOPE_SHARED void project(Scratch<F> signal, In basis, Take&& take) {
    for (int first = 0; first < basis.columns; first += filterBlock) {
        Registers<F, filterBlock> sums;
        const float* row = basis.data + first;
        BOLDSCOPE_OVERLAP
        for (int scan = 0; scan < rowsOf(basis); ++scan, row += basis.stride) sums.addScaled(signal[scan], row);
        BOLDSCOPE_UNROLL
        for (int i = 0; i < filterBlock; ++i) {
            if (first + i < basis.columns) take(first + i, sums[i]);
        }
    }
}

/// Subtracts the fit from the stretch that starts at scan `start`. The basis's padding keeps what is past the end 0.
template <class F>
BOLDSCOPE_SHARED void subtractFit(Scratch<F> stretch, int start, In basisRows, Scratch<F> projections) {
    for (int first = 0; first < stretchScans && basisRows.given(); first += filterBlock) {
        Registers<F, filterBlock> fitted;
        const float* row = basisRows.data + start + first;
        BOLDSCOPE_OVERLAP
        for (int column = 0; column < rowsOf(basisRows); ++column, row += basisRows.stride)
            fitted.addScaled(projections[column], row);
        BOLDSCOPE_UNROLL
        for (int i = 0; i < filterBlock; ++i) stretch.set(first + i, stretch[first + i] - fitted[i]);
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const Residuals& k) {
    return {k.series.columns, 2 * inBlocks(k.filter.rows) + stretchScans + rowsOf(k.projections)};
}

template <class F> BOLDSCOPE_SHARED void apply(const Residuals& k, Index voxel, Scratch<F> filter) {
    const int taps = inBlocks(k.filter.rows);
    const Scratch<F> window = filter.from(taps);
    const Scratch<F> projections = window.from(taps + stretchScans);
    filter.clear(0, 2 * taps);
    filter.fill(k.filter, voxel);
    projections.fill(k.projections, voxel);
    const F offset = offsetOf<F>(k.series, voxel, k.centred);
    const int lost = rowsOf(k.series) - rowsOf(k.residuals);
    F squares(0.F);
    for (int first = 0; first < k.series.rows; first += stretchScans) {
        loadStretch(k.series, voxel, offset, first, window.from(taps));
        subtractFit(window.from(taps), first, k.basisRows, projections);
        if (k.filter.given()) filterStretch(filter, taps, window);
        for (int scan = first < lost ? lost : first; scan < first + stretchScans && scan < k.series.rows; ++scan) {
            squares = window[scan - first] * window[scan - first] + squares;
            put(k.residuals, scan - lost, voxel, window[scan - first]);
        }
        slide(window, taps);
    }
    const F scale = tStatistic(F(k.length), squares);
    for (int first = 0; first < k.residuals.rows && k.length > 0; first += stretchScans) {
        loadStretch(k.residuals, voxel, F(0.F), first, window);
        for (int i = 0; i < stretchScans && first + i < k.residuals.rows; ++i)
            put(k.residuals, first + i, voxel, scale * window[i]);
    }
}

} // namespace boldscope::math
