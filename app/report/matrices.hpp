#pragma once

#include "app/report/picture.hpp"
#include "app/steps/assess_quality.hpp"
#include "compute/glm/design.hpp"

namespace boldscope {

/// Draws a row of pixels for each regressor, scaled to its own range.
Picture designPicture(const Design& design);
/// Returns the correlation of each column of a design with each other.
Matrix columnCorrelations(const Design& design);
/// Draws the runs' carpet plots side by side, with a row for each sampled voxel.
Picture carpetPicture(const std::vector<Quality>& runs);

} // namespace boldscope
