#pragma once

#include "compute/space/warp.hpp"

namespace boldscope {

/// Smooths a field on the host around those of the `suspects` at which it is folded or nearly so, until it no longer
/// is. Returns the voxels at which it still folds.
std::vector<int> unfold(const WarpField& field, std::vector<int> suspects);

} // namespace boldscope
