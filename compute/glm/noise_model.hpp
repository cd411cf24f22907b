#pragma once

#include "compute/glm/model.hpp"

#include <optional>

namespace boldscope {

/// An autoregression that is estimated for each voxel. Order 0 is ordinary least squares.
struct NoiseModel {
    int order = 0;
    bool pooled = false; ///< If so, the autocorrelations of neighbours are averaged first.
    bool operator==(const NoiseModel&) const = default;
};

/// Returns the model of the wanted order, or without one the order that suits the run. Throws an InputError for an
/// order that the run is too short for.
NoiseModel noiseModelFor(std::optional<int> wantedOrder, double trSeconds, const Basis& basis);

/// Replaces each row by the sum of the rows `lag` before and after it.
Matrix neighbourSums(const Matrix& columns, Index lag);

/// Returns the basis as the whitened fit needs it: zero columns up to a whole block, an indicator for each censored
/// scan, and Q. With the indicators, the fit is the exact generalised least squares of the scans that are kept.
Matrix whiteningBasis(const Basis& basis);

/// Returns QᵀSₖQ for k = 0 … order, where Sₖ sums the scans k before and after, and S₀ is the identity.
std::vector<Matrix> laggedGrams(const Matrix& whitening, int order);

/// Returns the matrix that takes the residuals' autocovariance at the lags of `grams` to an unbiased one of the noise.
/// Projecting out the design makes residuals look whiter than the noise is (Worsley et al. 2002, NeuroImage 15:1).
Matrix biasCorrection(const Basis& basis, const std::vector<Matrix>& grams);

/// Lays the grams out as the table `SolveWhitened::grams`.
Matrix gramBlocks(const std::vector<Matrix>& grams);
/// Lays the first and last scans of the basis out as the table `SolveWhitened::ends`.
Matrix endBlocks(const Matrix& whitening, int order);

} // namespace boldscope
