#pragma once

#include "compute/core/linear_algebra.hpp"
#include "compute/registration/phase_registration.hpp"

#include <optional>

namespace boldscope {

/// Returns why a volume cannot serve as the reference of a registration, or nothing if it can.
std::optional<std::string> whyNotRegistrable(const Image& reference);

/// Realigns scans rigidly to one reference, from coarse grids to fine ones.
class MotionEstimator {
public:
    MotionEstimator(Backend& backend, const Volumes& reference);
    /// Returns an alignment for each scan. One that shares no structure with the reference counts as not converged.
    std::vector<Alignment> estimate(const Volumes& run) const;

private:
    Backend& backend_;
    std::vector<std::pair<double, PhaseTarget>> levels_; ///< Each has its spacing in millimetres; the finest is first.
};

/// Says for each voxel of `grid` whether it stays in the field of view of `run` under all transforms.
std::vector<char> alwaysInView(const Geometry& run, const std::vector<Transform>& transforms, const Geometry& grid);

/// Returns a row per scan: the shift of `centre` along x, y and z in millimetres, and the turns about them in radians.
Matrix motionParameters(const std::vector<Alignment>& alignments, const Point& centre);
/// Returns how far the head moved since the scan before, in millimetres (Power et al. 2012, NeuroImage 59:2142). Turns
/// count as arcs on a sphere of 50 mm for a human head, and the first scan gets 0.
Vector framewiseDisplacement(const Matrix& parameters, double headScale = 1);

} // namespace boldscope
