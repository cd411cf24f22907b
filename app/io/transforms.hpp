#pragma once

#include "compute/space/geometry.hpp"

#include <string>
#include <vector>

namespace boldscope {

/// Returns a table with a header, and the 3×4 matrix of each transform by rows.
std::string formatTransforms(const std::vector<Transform>& transforms);

/// Returns an ITK transform file, which ANTs reads. `toSource` leads from an image's new points to its old ones.
std::string formatItkTransform(const Transform& toSource);

} // namespace boldscope
