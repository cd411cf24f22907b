#pragma once

#include "compute/core/backend.hpp"
#include "compute/space/domain.hpp"
#include "compute/space/warp.hpp"

// Greedy diffeomorphic registration. At each step, every voxel is pulled the way that raises the correlation of the two
// images in a small window around it, which neither shading nor contrast disturbs. The pulls are smoothed, a step of
// under half a voxel is composed with the field, and the field is smoothed. A pressure against changes of volume
// (after Yanovsky et al. 2007, CVPR) keeps it from buying a match with crushed tissue.
namespace boldscope {

/// One grid of a registration that goes from coarse to fine.
struct WarpLevel {
    double spacingMm = 1;
    int iterations = 0;
    double forceSigma = 1.5; ///< The pulls are smoothed by a Gaussian of this many voxels.
    float diffusion = 0.05F; ///< See AdvanceField.
    float stiffness = 0.05F; ///< See CorrelationForce.
};

/// What a nonlinear registration found.
struct WarpFit {
    /// A point of the fixed image goes through this warp first, and then through the affine transform.
    std::shared_ptr<const Warp> warp;
    Index folds =
        0; ///< At this many voxels of the brain the warp turns space inside out, though it has been smoothed there.
};

/// Fits a warp in and around the `brain` of a fixed image, where an affine transform has brought the moving one close.
/// What is NaN in the moving image does not count, nor does the space beyond where its edge cuts through tissue.
WarpFit fitWarp(Backend& backend, const Image& fixed, const Domain& brain, const Image& moving,
                const Transform& fixedToMoving, std::span<const WarpLevel> levels);

} // namespace boldscope
