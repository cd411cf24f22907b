#pragma once

#include "compute/core/backend.hpp"
#include "compute/space/domain.hpp"

namespace boldscope {

/// Says which voxels of a domain touch, so that clusters can be formed.
///
/// The voxels are set in a grid of cells with an empty rim. A neighbour is then always a fixed step away, and no loop
/// needs to check for the grid's edge.
struct Adjacency {
    /// With a `connectivity` of 6 voxels touch by a face, with 18 also by an edge, and with 26 also by a corner.
    Adjacency(const Domain& mask, int connectivity);
    /// Returns a copy in a back end's memory.
    Adjacency uploaded(Backend& backend) const;
    /// Returns the form that kernels take.
    Neighbourhood view() const { return {cells, slots, steps}; }

    /// Calls `visit` with the slot of each neighbour of a slot. The adjacency must be on the host.
    template <class Visit> void forNeighbours(int slot, const Visit& visit) const {
        for (const int step : rowOf<int>(steps)) {
            if (const int other = slots.data[cells.data[slot] + step]; other >= 0) visit(other);
        }
    }

    Buffer<int> cells; ///< The cell of each slot.
    Buffer<int> slots; ///< The slot of each cell, or −1.
    Buffer<int> steps; ///< The distance in cells to each neighbour.
};

} // namespace boldscope
