#pragma once

#include "compute/algorithms/linear_algebra.hpp"
#include "compute/algorithms/phase_registration.hpp"

#include <optional>

namespace boldscope {

/// What a sample of a run's voxels says about its scans.
struct ScanSurvey {
    int unsteady = 0; ///< leading scans that are brighter than the rest (robust z over 3.5)
    int typical = 0;  ///< the steady scan that is nearest to the run's median image
};

ScanSurvey surveyScans(In onHost);

/// Why a volume cannot serve as a reference, if it cannot.
std::optional<std::string> whyNotRegistrable(const Image& reference);

/// Rigid realignment to one reference, coarse to fine.
class MotionEstimator {
public:
    MotionEstimator(Backend& backend, const Volumes& reference);
    /// Scans that share no structure with the reference count as not converged.
    std::vector<Alignment> estimate(const Volumes& run) const;

private:
    Backend& backend_;
    std::vector<std::pair<double, PhaseTarget>> levels_; ///< with their spacing in millimetres, finest first
};

/// For each voxel of `grid`, whether it stays in the field of view of `run` under all transforms.
std::vector<char> alwaysInView(const Geometry& run, const std::vector<Transform>& transforms, const Geometry& grid);

/// A row per scan: the shift of `centre` along x, y and z in millimetres, and turns about them in radians.
Matrix motionParameters(const std::vector<Alignment>& alignments, const Point& centre);
/// Power et al. 2012 (NeuroImage 59:2142), with a head radius of 50 mm. The first is 0.
Vector framewiseDisplacement(const Matrix& parameters);

} // namespace boldscope
