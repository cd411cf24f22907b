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
    /// Resamples the image to another grid trilinearly, with 0 outside.
    Image interpolatedOn(const Geometry& grid, const Mapping& gridToImage) const;

    /// Makes the image of `valueAt(voxel, place)`, which gets each voxel's index and coordinates on several threads.
    template <class Value> static Image of(const Geometry& grid, const Value& valueAt) {
        Image image{grid, std::vector<float>(grid.shape.voxels())};
        grid.forVoxels([&](Index voxel, const Point& place) { image.values[voxel] = valueAt(voxel, place); });
        return image;
    }
};

/// Returns the route from the voxel coordinates of one grid to those of another. Throws a SpaceMismatch unless the
/// mapping leads from the first one's space to the second's.
Route voxelRoute(const Geometry& from, const Mapping& mapping, const Geometry& to);

/// Volumes on one grid in a back end's memory, with a row for each.
struct Volumes {
    Geometry geometry;
    Buffer<float> scans;
};

} // namespace boldscope
