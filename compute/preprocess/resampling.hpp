#pragma once

#include "compute/core/backend.hpp"
#include "compute/space/image.hpp"

namespace boldscope {

/// Samples volumes on a grid by cubic B-splines (Unser 1999, IEEE Signal Processing Magazine 16:22). Each volume has a
/// transform of its own, which leads from the world of the grid to the world of that volume.
class Resampler {
public:
    /// Resamples data. The spline passes through the voxels, and the field of view ends half a voxel beyond the
    /// outermost centres. With `overwrite`, the result may take the place of the input.
    static Buffer<float> interpolate(Backend& backend, const Volumes& volumes, const std::vector<Transform>& transforms,
                                     const Geometry& grid, bool overwrite = false);
    /// Resamples for the filters of a registration. The result is slightly smoothed, is NaN near and past the edge, and
    /// has spare rows. `scans` says which volume each transform belongs to.
    static Buffer<float> forFilters(Backend& backend, const Volumes& volumes, const std::vector<int>& scans,
                                    const std::vector<Transform>& transforms, const Geometry& grid);
};

/// Averages volumes in blocks, to voxels of at most about `spacingMm`. Each axis keeps enough voxels for the filters.
Volumes shrunk(Backend& backend, const Volumes& volumes, double spacingMm);

/// Allocates rows with a row of zeros before and after them. The registration kernels read a little past both ends of
/// a volume, so that they need no bounds checks.
Buffer<float> withSpareRows(Backend& backend, Index rows, Index columns);

} // namespace boldscope
