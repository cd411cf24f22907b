#pragma once

#include "compute/core/backend.hpp"
#include "compute/space/domain.hpp"

namespace boldscope {

/// The products of each voxel's series with those of the voxels some steps away, on the host. Both tables have a row
/// for each step.
struct NeighbourCovariances {
    Buffer<int> slots; ///< A voxel without a neighbour at a step has its own slot there.
    Buffer<float> products;
};

/// Multiplies the series of a mask's voxels with those of their neighbours at the given steps on the grid.
NeighbourCovariances neighbourCovariances(Backend& backend, const Buffer<float>& series, const Domain& mask,
                                          const std::vector<Eigen::Vector3i>& steps);

} // namespace boldscope
