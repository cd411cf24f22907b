#pragma once

#include "compute/math/least_squares.hpp"

namespace boldscope::math {

BOLDSCOPE_SHARED VoxelWork workOf(const AddContrast& k) {
    return {k.effect.columns, rowsOf(k.effect) * rowsOf(k.estimates)};
}

/// With u = L⁻¹w, the effect is u · L⁻¹b and the covariance of two rows is s² u · u′.
template <class F> BOLDSCOPE_SHARED void apply(const AddContrast& k, Index voxel, Scratch<F> scratch) {
    const int count = rowsOf(k.estimates);
    const F scale = k.mean.given() ? F(100.F) / max(at<F>(k.mean, 0, voxel), F(1e-12F)) : F(1.F);
    const F variance = at<F>(k.residualSquares, 0, voxel) / F(k.dof) * scale * scale;
    for (int row = 0; row < k.effect.rows; ++row) {
        const Scratch<F> u = scratch.from(row * count);
        const float* weights = k.weights.row(row);
        F effect = F(weights[count]) * at<F>(k.offset, 0, voxel);
        for (int i = 0; i < count; ++i) {
            F value(weights[i]);
            if (k.factor.given()) {
                for (int j = 0; j < i; ++j) value = value - at<F>(k.factor, triangle(i) + j, voxel) * u[j];
                value = value * at<F>(k.factor, triangle(i) + i, voxel);
            }
            u.set(i, value);
            effect = value * at<F>(k.estimates, i, voxel) + effect;
        }
        put(k.effect, row, voxel, at<F>(k.effect, row, voxel) + scale * effect);
        for (int other = 0; other <= row; ++other) {
            F product(0.F);
            for (int i = 0; i < count; ++i) product = u[i] * scratch[other * count + i] + product;
            const Index entry = triangle(row) + other;
            put(k.covariance, entry, voxel, at<F>(k.covariance, entry, voxel) + variance * product);
        }
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const Statistic& k) {
    return {k.effect.columns, rowsOf(k.covariance) + rowsOf(k.effect)};
}

/// Whitens the effects by their covariance's Cholesky factor: one of them is t, and their mean square is F.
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
    }
    put(k.statistic, 0, voxel, k.isF ? sumOfSquares(whitened, count) / F(static_cast<float>(count)) : whitened[0]);
}

} // namespace boldscope::math
