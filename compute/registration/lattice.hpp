#pragma once

#include "compute/core/backend.hpp"
#include "compute/space/domain.hpp"

namespace boldscope {

/// Returns a Gaussian filter whose weights sum to 1. Its standard deviation is in voxels.
LineFilter gaussianFilter(double sigma);
/// Returns the mean over the voxels within a radius.
LineFilter boxFilter(int radius);

/// The grid of one level of a nonlinear registration, and the part of it that kernels work on.
///
/// A brain fills a third of its box. Leaving out the rest saves most of the work, and all checks of bounds.
class Lattice {
public:
    /// Lays cubic voxels along the world's axes around a box. It works with all that filters can be run on.
    Lattice(Backend& backend, const Eigen::AlignedBox3d& box, const Space& space, double spacingMm);

    /// Works from now on with only the segments in which a volume on the host rises above a level.
    void keepWhereAbove(In onHost, float level);
    /// Returns what kernels are told of it.
    Segments part() const { return {grid.shape, starts_}; }
    /// Returns volumes of zeros on the grid.
    Buffer<float> zeros(Index rows) const { return backend_.zeros(rows, grid.shape.voxels()); }
    /// Runs a SampleWarped, and fills in what it needs to know of the volumes and the grids. `toVolumes` leads from the
    /// world of this grid to theirs.
    void sample(const Volumes& volumes, SampleWarped kernel, const Transform& toVolumes = Transform::Identity()) const;
    /// Filters three volumes along an axis.
    void filter(In volumes, int axis, const LineFilter& taps, Out filtered) const;

    Geometry grid;

private:
    void use(std::vector<int> starts);

    Backend& backend_;
    std::vector<int> startsOnHost_;
    Buffer<int> starts_;
};

} // namespace boldscope
