#pragma once

#include "compute/glm/fit.hpp"

// No filter whitens every voxel: real voxels differ most at the slow frequencies where designs have their power. An
// effect's variance is the noise's spectrum weighted by the power of the effect's own regressor, so that is what is
// measured in each voxel. The regressor's autocorrelation, tapered by a lag window (Parzen 1961, Technometrics 3:167),
// weighs the lag products of the whitened residuals. The degrees of freedom are those of that band alone.
namespace boldscope {

/// What one run contributes to a contrast.
struct RunBand {
    std::size_t run = 0;
    Matrix weights;    ///< Each row of the contrast has a weight per estimate, and last that of the series' offset.
    Matrix regressors; ///< Each row has a column here, whose product with the whitened series is its effect.
    /// Each row has the values g from lag 0 on that give its variance as eᵀ Toeplitz(g) e of the whitened residuals.
    Matrix lags;
    Vector dof; ///< These are the degrees of freedom of each row's variance.
};

/// Returns the band of each run that says something about a contrast. Least squares has the one band of all
/// frequencies. Under the band model, the rows of an F contrast are turned so that each has a narrow band of its own.
std::vector<RunBand> bandsOf(const std::vector<RunFit>& fits, const ContrastWeights& contrast);

} // namespace boldscope
