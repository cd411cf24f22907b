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

/// Returns the factor that turns a voxel's values into percent of its mean, or 1 if no mean is given.
template <class F> BOLDSCOPE_SHARED F percentScale(In mean, Index voxel) {
    return mean.given() ? F(100.F) / max(at<F>(mean, 0, voxel), F(1e-12F)) : F(1.F);
}

/// Loads `Count` scans, so that all loads are under way before the first is needed. `beyond` follows the last scan.
template <int Count, class F>
BOLDSCOPE_SHARED Registers<F, Count> loadScans(In series, Index voxel, int first, F beyond) {
    const float* next = series.row(first) + voxel;
    const int count = rowsOf(series) - first;
    Registers<F, Count> values;
    BOLDSCOPE_UNROLL
    for (int i = 0; i < Count; ++i, next += series.stride) {
#ifndef __CUDACC__
        // Scans lie pages apart, where the processor's own prefetcher does not look.
        __builtin_prefetch(next + rowPadding, 0, 2);
#endif
        values[i] = i < count ? loadOnce<F>(next) : beyond;
    }
    return values;
}

/// Copies the stretch from scan `first` on, less the offset. Past the series' end it is 0.
template <class F> BOLDSCOPE_SHARED void loadStretch(In series, Index voxel, F offset, int first, Scratch<F> out) {
    const auto values = loadScans<stretchScans>(series, voxel, first, offset);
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

} // namespace boldscope::math
