#pragma once

#include "compute/algorithms/model.hpp"

namespace boldscope {

/// An autoregression per voxel. Order 0 is least squares.
struct NoiseModel {
    int order = 0;
    bool pooled = false; ///< whether neighbours' autocorrelations are averaged first
    bool operator==(const NoiseModel&) const = default;
};

/// From "ols", "ar1", "arN" or "auto". Refuses an order that the run is too short for.
NoiseModel noiseModelFor(const std::string& name, double trSeconds, const Basis& basis);

/// Each row replaced by the sum of the rows `lag` before and after it.
Matrix neighbourSums(const Matrix& columns, Index lag);

/// The basis as the whitened fit needs it: zero columns up to a whole block, an indicator for each censored scan, and
/// Q. With the indicators the fit is the exact generalised least squares of the scans that are kept.
Matrix whiteningBasis(const Basis& basis);

/// QᵀSₖQ for k = 0 … order, where Sₖ sums the scans k before and after, and S₀ is the identity.
std::vector<Matrix> laggedGrams(const Matrix& whitening, int order);

/// The matrix that takes the residuals' autocovariance at the lags of `grams` to an unbiased one of the noise.
/// Projecting out the design makes residuals look whiter than the noise is (Worsley et al. 2002, NeuroImage 15:1).
Matrix biasCorrection(const Basis& basis, const std::vector<Matrix>& grams);

/// The two tables of SolveWhitened.
Matrix gramBlocks(const std::vector<Matrix>& grams);
Matrix endBlocks(const Matrix& whitening, int order);

} // namespace boldscope
