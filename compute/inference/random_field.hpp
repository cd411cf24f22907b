#pragma once

#include "compute/core/backend.hpp"
#include "compute/glm/distributions.hpp"
#include "compute/space/domain.hpp"

namespace boldscope {

/// Returns the noise's FWHM in voxels along each axis, as if it were white noise smoothed by a Gaussian. Each voxel's
/// residuals must have unit length.
Point estimateSmoothness(Backend& backend, const Buffer<float>& unitResiduals, const Domain& mask, double dof);

/// The size of a search region in resolution elements of dimension 0 to 3: its Euler characteristic, diameter, surface
/// and volume in units of the smoothness (Worsley et al. 1996, Human Brain Mapping 4:58).
using Resels = std::array<double, 4>;
/// Counts the resels of a mask.
Resels reselsOf(const Domain& mask, const Point& fwhmVoxels);

/// Returns the chance that a null field exceeds z anywhere. It comes from the expected Euler characteristic, which
/// approximates that chance only for high z.
double randomFieldP(const Distribution& distribution, const Resels& resels, double z);
/// Returns the z at which that chance is `level`.
double randomFieldThreshold(const Distribution& distribution, const Resels& resels, double level);

} // namespace boldscope
