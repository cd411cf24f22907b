#pragma once

#include "compute/space/image.hpp"

#include <span>

namespace boldscope {

/// The voxels of a grid that are analysed, such as those of a brain mask.
///
/// Maps and series hold values for these voxels only, in this order. A voxel's place in that order is its slot.
struct Domain {
    Geometry geometry;
    std::vector<int> voxels; ///< Their indices in the grid, ascending.

    /// Returns the number of voxels.
    Index size() const { return std::ssize(voxels); }
    /// Returns the slot of every voxel of the grid, which is −1 outside the domain.
    std::vector<int> slots() const;
    /// Returns the slot at a position, or −1. Throws a SpaceMismatch for a position in another space.
    Index slotAt(const Position& position) const;
    /// Returns the centre of the voxel in a slot.
    Position positionOf(Index slot) const { return {geometry.worldOf(voxels[slot]), geometry.space}; }
    /// Returns the box around the voxels, along the axes of the world and with a margin.
    Eigen::AlignedBox3d bounds() const;
    /// Spreads a value per slot over the whole grid.
    Image unpack(std::span<const float> values, float outside = 0) const;
    /// Returns an image that is 1 in the domain and 0 outside.
    Image filled() const { return unpack(std::vector<float>(voxels.size(), 1)); }
    /// Picks the value of each slot from a whole volume.
    std::vector<float> pack(std::span<const float> volume) const;

    /// Returns the domain of the voxels whose index passes a test.
    template <class Test> static Domain where(const Geometry& geometry, const Test& test) {
        Domain domain{geometry, {}};
        for (int voxel = 0; voxel < geometry.shape.voxels(); ++voxel) {
            if (test(voxel)) domain.voxels.push_back(voxel);
        }
        return domain;
    }
};

} // namespace boldscope
