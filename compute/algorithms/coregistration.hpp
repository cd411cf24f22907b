#pragma once

#include "compute/algorithms/phase_registration.hpp"

#include <optional>

namespace boldscope {

struct Coregistration {
    bool affine = false;
    bool ignorePolarity = false;
    /// Where to start from. Unset: a coarse search around the headers' positions and the heads' centres.
    std::optional<Transform> start;
};

/// Registers an image with skull and neck, or of another contrast, to the `brain` of a reference.
Alignment coregister(Backend& backend, const Image& reference, const Mask& brain, const Image& moving,
                     const Coregistration& options);

/// Whether a result is good enough to take coordinates from.
bool isGoodFit(const Alignment& alignment, const Coregistration& options);

/// A shift in millimetres after turns in degrees about x, y and z through `centre`.
Transform rigidTransform(const Point& shiftMm, const Point& turnDegrees, const Point& centre);

} // namespace boldscope
