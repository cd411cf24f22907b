#pragma once

#include "compute/math/autocorrelation.hpp"

// AR(1) noise with the lag weight a has the precision (1 + a²)I + aS, less a² at the first and the last scan. In a
// basis B that makes BᵀSB diagonal, a voxel's normal matrix is therefore a diagonal D less a²EEᵀ, where E holds the
// basis's two end rows. Woodbury's identity inverts that in a time proportional to the number of columns.
namespace boldscope::math {

/// The largest autocorrelation allowed. It keeps the noise stationary and the normal matrix well posed.
constexpr float largestCorrelation = 0.97F;

/// A value for the first scan and one for the last.
template <class F> struct Ends {
    F first = F(0.F);
    F last = F(0.F);

    /// Adds a multiple of one column's ends, given as its row of `FitAr1::spectrum`.
    BOLDSCOPE_SHARED void add(F weight, const float* column) {
        first = weight * F(column[1]) + first;
        last = weight * F(column[2]) + last;
    }
    BOLDSCOPE_SHARED F dot(F otherFirst, F otherLast) const { return first * otherFirst + last * otherLast; }
    BOLDSCOPE_SHARED F dot(const float* column) const { return dot(F(column[1]), F(column[2])); }
};

/// The inverse of a voxel's normal matrix, which is D⁻¹ + D⁻¹E K EᵀD⁻¹.
template <class F> class InverseNormal {
public:
    /// Keeps D⁻¹ in `scratch`.
    BOLDSCOPE_SHARED InverseNormal(In spectrum, F a, Scratch<F> scratch) : diagonal(scratch) {
        Ends<F> ofFirst;
        Ends<F> ofLast;
        for (int column = 0; column < rowsOf(spectrum); ++column) {
            const float* own = spectrum.row(column);
            // In this form, slow noise and a slow column do not cancel.
            const F inverse = F(1.F) / ((F(1.F) + a) * (F(1.F) + a) + a * F(own[0]));
            diagonal.set(column, inverse);
            ofFirst.add(a * a * inverse * F(own[1]), own);
            ofLast.add(a * a * inverse * F(own[2]), own);
        }
        const F scale = a * a / ((F(1.F) - ofFirst.first) * (F(1.F) - ofLast.last) - ofFirst.last * ofFirst.last);
        first_ = scale * (F(1.F) - ofLast.last);
        mixed_ = scale * ofFirst.last;
        last_ = scale * (F(1.F) - ofFirst.first);
    }
    /// Multiplies by K.
    BOLDSCOPE_SHARED Ends<F> coupled(const Ends<F>& ends) const {
        return {ends.dot(first_, mixed_), ends.dot(mixed_, last_)};
    }

    Scratch<F> diagonal;

private:
    F first_;
    F mixed_;
    F last_;
};

BOLDSCOPE_SHARED VoxelWork workOf(const FitAr1& k) { return {k.series.columns, 3 * rowsOf(k.spectrum)}; }

/// Finds the step from the least-squares estimates to the generalised ones, which keeps the sums small.
template <class F> BOLDSCOPE_SHARED void apply(const FitAr1& k, Index voxel, Scratch<F> plain) {
    const int columns = rowsOf(k.spectrum);
    const Scratch<F> side = plain.from(columns);
    plain.fill(k.projections, voxel);
    const F squares = at<F>(k.residualSquares, 0, voxel);
    F lagged = at<F>(k.lagProduct, 0, voxel);
    Ends<F> residual{F(0.F), at<F>(k.series, k.series.rows - 1, voxel) - at<F>(k.series, 0, voxel)};
    for (int column = 0; column < columns; ++column) {
        const F own = F(k.spectrum.row(column)[0] + 2) * plain[column];
        lagged = lagged + plain[column] * (F(0.5F) * own - side[column]);
        side.set(column, side[column] - own);
        residual.add(-plain[column], k.spectrum.row(column));
    }
    const auto corrected = [&](int lag) {
        return F(k.correction.row(lag)[0]) * squares + F(k.correction.row(lag)[1]) * lagged;
    };
    const F a = -min(max(correlationOf(corrected(1), corrected(0)), F(-largestCorrelation)), F(largestCorrelation));

    const InverseNormal<F> inverse(k.spectrum, a, side.from(columns));
    Ends<F> ends;
    for (int column = 0; column < columns; ++column) {
        side.set(column, a * (side[column] - a * residual.dot(k.spectrum.row(column))));
        ends.add(inverse.diagonal[column] * side[column], k.spectrum.row(column));
    }
    ends = inverse.coupled(ends);
    F whitened = (F(1.F) + a * a) * squares + F(2.F) * a * lagged - a * a * residual.dot(residual.first, residual.last);
    for (int column = 0; column < columns; ++column) {
        const F step = inverse.diagonal[column] * (side[column] + ends.dot(k.spectrum.row(column)));
        whitened = whitened - step * side[column];
        put(k.estimates, column, voxel, plain[column] + step);
    }
    put(k.lagWeight, 0, voxel, a);
    put(k.whitenedSquares, 0, voxel, max(whitened, F(0.F)));
}

BOLDSCOPE_SHARED VoxelWork workOf(const AddAr1Covariance& k) { return {k.covariance.columns, 2 * rowsOf(k.spectrum)}; }

template <class F> BOLDSCOPE_SHARED void apply(const AddAr1Covariance& k, Index voxel, Scratch<F> solved) {
    const int columns = rowsOf(k.spectrum);
    const InverseNormal<F> inverse(k.spectrum, at<F>(k.lagWeight, 0, voxel), solved.from(columns));
    const F scale = percentScale<F>(k.mean, voxel);
    const F variance = at<F>(k.whitenedSquares, 0, voxel) / F(k.dof) * scale * scale;
    for (int row = 0; row < rowsOf(k.weights); ++row) {
        const float* weights = k.weights.row(row);
        Ends<F> ends;
        for (int column = 0; column < columns; ++column)
            ends.add(inverse.diagonal[column] * F(weights[column]), k.spectrum.row(column));
        ends = inverse.coupled(ends);
        for (int column = 0; column < columns; ++column)
            solved.set(column, inverse.diagonal[column] * (F(weights[column]) + ends.dot(k.spectrum.row(column))));
        for (int other = 0; other <= row; ++other) {
            F product(0.F);
            for (int column = 0; column < columns; ++column)
                product = F(k.weights.row(other)[column]) * solved[column] + product;
            addTo(k.covariance, triangle(row) + other, voxel, variance * product);
        }
    }
}

} // namespace boldscope::math
