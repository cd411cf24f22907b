#pragma once

#include "app/analysis/masking.hpp"
#include "app/figure/picture.hpp"
#include "compute/algorithms/design.hpp"

namespace boldscope {

/// A row of pixels per regressor, each scaled to its own range.
Picture designPicture(const Design& design);
Matrix columnCorrelations(const Design& design);
/// The runs side by side, a row per sampled voxel.
Picture carpetPicture(const std::vector<Quality>& runs);

} // namespace boldscope
