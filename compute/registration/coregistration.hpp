#pragma once

#include "compute/registration/phase_registration.hpp"
#include "compute/space/domain.hpp"

#include <optional>

namespace boldscope {

/// Says how two unlike images are to be registered.
struct Coregistration {
    bool affine = false;         ///< If not, the transform is rigid.
    bool ignorePolarity = false; ///< This is for images in which one is bright where the other is dark.
    /// Where to start from. Without it, a coarse search tries the headers' positions and many around the heads'
    /// centres.
    std::optional<Transform> start;
};

/// Registers an image with skull and neck, or of another contrast, to the `brain` of a reference.
Alignment coregister(Backend& backend, const Image& reference, const Domain& brain, const Image& moving,
                     const Coregistration& options);

/// Says whether a result is good enough to take coordinates from.
bool isGoodFit(const Alignment& alignment, const Coregistration& options);

/// Returns the transform that turns about x, y and z through `centre`, in that order, and then shifts.
Transform rigidTransform(const Point& shiftMm, const Point& turnDegrees, const Point& centre);

} // namespace boldscope
