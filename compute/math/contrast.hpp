#pragma once

#include "compute/math/least_squares.hpp"

namespace boldscope::math {

/// Returns Σ weights[i] · values[i] of one voxel.
template <class F> BOLDSCOPE_SHARED F weightedSum(const float* weights, In values, Index voxel) {
    F sum(0.F);
    BOLDSCOPE_OVERLAP
    for (int i = 0; i < rowsOf(values); ++i) sum = F(weights[i]) * at<F>(values, i, voxel) + sum;
    return sum;
}

BOLDSCOPE_SHARED VoxelWork workOf(const AddEffect& k) { return {k.effect.columns, 0}; }

template <class F> BOLDSCOPE_SHARED void apply(const AddEffect& k, Index voxel, Scratch<F> /*unused*/) {
    const F scale = percentScale<F>(k.mean, voxel);
    for (int row = 0; row < k.effect.rows; ++row) {
        const float* weights = k.weights.row(row);
        const F effect =
            F(weights[k.estimates.rows]) * at<F>(k.offset, 0, voxel) + weightedSum<F>(weights, k.estimates, voxel);
        addTo(k.effect, row, voxel, scale * effect);
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const AddCovariance& k) { return {k.covariance.columns, rowsOf(k.lagWeights)}; }

template <class F> BOLDSCOPE_SHARED void apply(const AddCovariance& k, Index voxel, Scratch<F> spreads) {
    const F scale = percentScale<F>(k.mean, voxel);
    for (int row = 0; row < k.lagWeights.rows; ++row) {
        spreads.set(row, scale * sqrt(max(weightedSum<F>(k.lagWeights.row(row), k.products, voxel), F(0.F))));
        for (int other = 0; other <= row; ++other)
            addTo(k.covariance, triangle(row) + other, voxel,
                  F(k.correlation.row(row)[other]) * spreads[row] * spreads[other]);
    }
    put(k.share, 0, voxel, sumOfSquares(spreads, rowsOf(k.lagWeights)));
}

BOLDSCOPE_SHARED VoxelWork workOf(const Statistic& k) {
    return {k.effect.columns, rowsOf(k.covariance) + rowsOf(k.effect)};
}

/// Factors the covariance row by row (Cholesky), and solves for the effects on the way.
template <class F> BOLDSCOPE_SHARED void apply(const Statistic& k, Index voxel, Scratch<F> lower) {
    const int count = rowsOf(k.effect);
    const Scratch<F> whitened = lower.from(rowsOf(k.covariance));
    for (int row = 0; row < count; ++row) {
        const Scratch<F> own = lower.from(static_cast<int>(triangle(row)));
        F effect = at<F>(k.effect, row, voxel);
        for (int column = 0; column <= row; ++column) {
            const Scratch<F> other = lower.from(static_cast<int>(triangle(column)));
            F value = at<F>(k.covariance, triangle(row) + column, voxel);
            for (int i = 0; i < column; ++i) value = value - own[i] * other[i];
            own.set(column, column < row ? value * other[column] : tStatistic(F(1.F), value));
            if (column < row) effect = effect - own[column] * whitened[column];
        }
        whitened.set(row, effect * own[row]);
        if (k.components.given()) put(k.components, row, voxel, whitened[row]);
    }
    put(k.statistic, 0, voxel,
        k.components.given() ? sumOfSquares(whitened, count) / F(static_cast<float>(count)) : whitened[0]);
}

} // namespace boldscope::math
