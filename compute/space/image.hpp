#pragma once

#include "compute/core/buffer.hpp"
#include "compute/space/geometry.hpp"
#include "compute/space/mapping.hpp"

#include <vector>

namespace boldscope {

/// One volume in the host's memory.
struct Image {
    Geometry geometry;
    std::vector<float> values;

    /// Interpolates trilinearly at a point in voxel coordinates. Outside the grid it gives NaN.
    float sample(const Point& inVoxels) const {
        return geometry.interpolate(inVoxels, [this](Index voxel) { return values[voxel]; });
    }
    /// Resamples the image to another grid by nearest neighbour, with 0 outside. Throws a SpaceMismatch unless
    /// `gridToImage` leads from the space of the grid to that of the image.
    Image onGrid(const Geometry& grid, const Mapping& gridToImage) const;
    /// Does the same for a grid in the image's own space.
    Image onGrid(const Geometry& grid) const { return onGrid(grid, Mapping(geometry.space)); }
    /// Returns the same voxels, placed in the space that a mapping leads to. Only the geometry changes.
    Image placedBy(const Mapping& mapping) const;
};

/// Volumes on one grid in a back end's memory, with a row for each.
struct Volumes {
    Geometry geometry;
    Buffer<float> scans;
};

} // namespace boldscope
