#pragma once

#include "compute/kernels/glm.hpp"
#include "compute/math/number.hpp"

namespace boldscope::math {

constexpr int blockEntries = solveBlock * solveBlock;
template <class F> using Block = Registers<F, blockEntries>;

BOLDSCOPE_SHARED int blockStart(int row, int column) { return static_cast<int>(triangle(row) + column) * blockEntries; }

/// A block's columns at the run's start, and again at its end.
constexpr int bothEnds = 2 * solveBlock;

BOLDSCOPE_SHARED int normalMatrixScratch(const SolveWhitened& k) { return (2 + bothEnds) * rowsOf(k.grams); }

/// A voxel's QᵀΣ⁻¹Q, block by block. Σ⁻¹ is a band, less BᵀB at each end of the run, where B holds the taps a that
/// overhang it. With r their autocorrelation, the band is (Σ aᵢ)² I + Σ rₖDₖ, where Dₖ is the second difference at lag
/// k: in that form nothing cancels for slow regressors. A block's cost grows with the order, not with its square.
template <class F> class NormalMatrix {
public:
    BOLDSCOPE_SHARED NormalMatrix(const SolveWhitened& k, Index voxel, Scratch<F> scratch)
        : order_(rowsOf(k.grams)), taps_(scratch), band_(taps_.from(order_)), excess_(band_.from(order_)) {
        taps_.fill(k.in.filter.slice(1, order_), voxel); // the first tap is 1
        for (int lag = 1; lag <= order_; ++lag) {
            F sum = taps_[lag - 1];
            diagonal_ = sum + diagonal_;
            for (int i = lag; i < order_; ++i) sum = taps_[i] * taps_[i - lag] + sum;
            band_.set(lag - 1, sum);
        }
        diagonal_ = diagonal_ * diagonal_;
    }

    /// Applies −BᵀB to the ends of the columns that a row of blocks shares.
    BOLDSCOPE_SHARED void beginRow(const SolveWhitened& k, int row) const {
        for (int m = 0; m < order_; ++m) {
            Registers<F, bothEnds> sums;
            for (int j = 0; j < order_ - m; ++j) sums.addScaled(taps_[m + j], k.ends.row(j) + row * bothEnds);
            keepExcess(m, sums);
        }
        // B is symmetric. Row j of the result is the last to need the j-th row from the end, and takes its place.
        for (int j = 0; j < order_; ++j) {
            Registers<F, bothEnds> sums;
            for (int m = 0; m < order_ - j; ++m) {
                const F tap = taps_[m + j];
                BOLDSCOPE_UNROLL
                for (int i = 0; i < bothEnds; ++i) sums[i] = sums[i] - tap * excess_[m * bothEnds + i];
            }
            keepExcess(order_ - 1 - j, sums);
        }
    }

    /// Of the row that was last begun.
    BOLDSCOPE_SHARED Block<F> block(const SolveWhitened& k, int row, int column) const {
        Block<F> sums;
        BOLDSCOPE_UNROLL
        for (int i = 0; i < solveBlock; ++i) sums[i * solveBlock + i] = row == column ? diagonal_ : F(0.F);
        for (int j = 0; j < order_; ++j) {
            sums.addScaled(band_[j], k.grams.row(j) + blockStart(row, column));
            const Uniform<bothEnds> ends(k.ends.row(j) + column * bothEnds);
            BOLDSCOPE_UNROLL
            for (int i = 0; i < bothEnds; ++i) {
                const F excess = excess_[(order_ - 1 - j) * bothEnds + i];
                const int end = i / solveBlock * solveBlock;
                BOLDSCOPE_UNROLL
                for (int other = 0; other < solveBlock; ++other) {
                    F& sum = sums[(i - end) * solveBlock + other];
                    sum = excess * F(ends[end + other]) + sum;
                }
            }
        }
        return sums;
    }

private:
    BOLDSCOPE_SHARED void keepExcess(int scan, const Registers<F, bothEnds>& values) const {
        BOLDSCOPE_UNROLL
        for (int i = 0; i < bothEnds; ++i) excess_.set(scan * bothEnds + i, values[i]);
    }

    int order_;
    Scratch<F> taps_;
    Scratch<F> band_;
    Scratch<F> excess_;
    F diagonal_ = F(1.F);
};

} // namespace boldscope::math
