#pragma once

#include "compute/core/geometry.hpp"

#include <string>

namespace boldscope {

/// A header, and the 3×4 matrix of each transform by rows.
std::string formatTransforms(const std::vector<Transform>& transforms);

/// An ITK transform file, which ANTs reads, for resampling an image by a map from its new points to its old ones.
std::string formatItkTransform(const Transform& toSource);

} // namespace boldscope
