#pragma once

#include "compute/core/backend.hpp"
#include "compute/core/geometry.hpp"

namespace boldscope {

/// Which voxels of a mask touch: by a face (6), also by an edge (18), or also by a corner (26).
struct VoxelGraph {
    VoxelGraph(const Mask& mask, int connectivity);
    VoxelGraph uploaded(Backend& backend) const;
    Neighbourhood view() const { return {cells, slots, steps}; }

    template <class Visit> void forNeighbours(int voxel, const Visit& visit) const {
        for (const int step : rowOf<int>(steps)) {
            if (const int other = slots.data[cells.data[voxel] + step]; other >= 0) visit(other);
        }
    }

    Buffer<int> cells;
    Buffer<int> slots;
    Buffer<int> steps;
};

} // namespace boldscope
