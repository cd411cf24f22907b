#pragma once

#include "compute/glm/band.hpp"
#include "compute/glm/distributions.hpp"

namespace boldscope {

/// A statistic for each slot of a domain, on the host. Only t contrasts have an effect and a variance.
struct StatMap {
    std::string name;
    Distribution distribution; ///< Where the degrees of freedom differ from voxel to voxel, it has their median.
    std::vector<float> statistic;
    std::vector<float> z;
    std::vector<float> effect;
    std::vector<float> variance;
    /// The F of a subject's runs is the mean square of these rows of uncorrelated t values. They stay on the back end.
    Buffer<float> components;
};

/// The maps of a contrast while they are on the back end.
struct ContrastMaps {
    Distribution distribution;
    Buffer<float> effect;
    Buffer<float> covariance;
    Buffer<float> components;
    Buffer<float> statistic;

    /// Brings the maps to the host, and adds z.
    StatMap download(Backend& backend, const std::string& name) const;
};

/// Evaluates a contrast on the fits of some runs. With `inPercent`, each run's effect is scaled by the voxel's mean in
/// that run.
ContrastMaps evaluateContrast(Backend& backend, const std::vector<RunFit>& fits, const ContrastWeights& contrast,
                              bool inPercent);

/// The noise that a contrast's effect is exposed to, over all runs that it draws on.
struct ContrastNoise {
    /// These are the whitened residuals, filtered to the contrast's band. The products of two voxels' series estimate
    /// the covariance of their effects, so they are as smooth in space as the map is under the null hypothesis.
    Buffer<float> residuals;
    Matrix regressors; ///< Each row of the contrast has a column, with a value for each row of the residuals.
};

/// Returns the noise of a contrast. Under AR(1), each run lacks its first scan, which has no past to whiten it with.
ContrastNoise noiseOf(Backend& backend, const std::vector<RunFit>& fits, const ContrastWeights& contrast,
                      bool inPercent);

} // namespace boldscope
