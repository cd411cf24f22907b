#pragma once

#include "compute/core/linear_algebra.hpp"

namespace boldscope {

/// A causal filter whose taps may differ from scan to scan. In other words, it is a banded lower-triangular matrix.
struct TimeFilter {
    Matrix taps; ///< It has a row per scan, whose column k weighs the scan that lies k earlier.

    /// The filter on a back end.
    struct Tables {
        Buffer<float> taps;
        Buffer<float> steady;
        operator FilterTables() const { return {.taps = taps, .steady = steady}; }
    };

    /// Filters each column.
    Matrix apply(const Matrix& columns) const;
    /// Multiplies each column by the filter's transpose.
    Matrix applyTransposed(const Matrix& columns) const;
    /// Lays the taps out for the kernels.
    Tables upload(Backend& backend) const;
};

/// Returns the filter that whitens noise with this autocorrelation at lags 0, 1 and so on, which must be positive
/// definite. Each scan is predicted from the `kept` ones within those lags, so the start of a run loses no scan, and a
/// censored scan is never read and gives 0. Where all are kept, the first tap is 1.
TimeFilter whiteningFilter(const Vector& autocorrelation, const Vector& kept);

/// Returns a filter C such that CᵀC is the positive semi-definite Toeplitz matrix with these values at lags 0, 1 and so
/// on.
TimeFilter toeplitzRoot(const Vector& lags, Index scans);

/// Returns the symmetric Toeplitz matrix with this first column.
Matrix toeplitz(const Vector& lags);
/// Replaces each row by the sum of the rows `lag` before and after it.
Matrix neighbourSums(const Matrix& columns, Index lag);
/// Returns Σ x[t] x[t + k] for k from 0 to `lags`.
Vector lagProducts(const Vector& series, Index lags);

} // namespace boldscope
