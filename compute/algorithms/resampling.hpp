#pragma once

#include "compute/core/backend.hpp"
#include "compute/core/geometry.hpp"

namespace boldscope {

/// Cubic B-spline sampling of volumes on a grid, each through its own transform from that grid's world to its own.
class Resampler {
public:
    /// For data: the spline interpolates, and the field of view ends half a voxel beyond the outermost centres.
    static Buffer<float> interpolate(Backend& backend, const Volumes& volumes, const std::vector<Transform>& transforms,
                                     const Geometry& grid, bool overwrite = false);
    /// For registration: slightly smoothed, and NaN near and past the edge. `scans` picks each transform's volume.
    static Buffer<float> forFilters(Backend& backend, const Volumes& volumes, const std::vector<int>& scans,
                                    const std::vector<Transform>& transforms, const Geometry& grid);
};

/// Volumes averaged in blocks, to voxels of at most about `spacingMm`. An axis keeps enough voxels for the filters.
Volumes shrunk(Backend& backend, const Volumes& volumes, double spacingMm);

/// With a row of zeros before and after, which the registration kernels may read.
Buffer<float> withSpareRows(Backend& backend, Index rows, Index columns);

} // namespace boldscope
