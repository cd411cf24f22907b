#pragma once

#include "compute/algorithms/distributions.hpp"
#include "compute/core/backend.hpp"
#include "compute/core/geometry.hpp"

namespace boldscope {

/// The noise's FWHM in voxels along each axis, from residuals of unit length, as if it were Gaussian-smoothed.
Point estimateSmoothness(Backend& backend, const Buffer<float>& unitResiduals, const Mask& mask, double dof);

/// Resolution elements of dimension 0 to 3 (Worsley et al. 1996, Human Brain Mapping 4:58).
using Resels = std::array<double, 4>;
Resels reselsOf(const Mask& mask, const Point& fwhmVoxels);

/// The chance that a null field exceeds z anywhere, from the expected Euler characteristic. For high z only.
double randomFieldP(const Distribution& distribution, const Resels& resels, double z);
/// The z at which the expected Euler characteristic of what survives gives a familywise error of `level`.
double randomFieldThreshold(const Distribution& distribution, const Resels& resels, double level);

} // namespace boldscope
