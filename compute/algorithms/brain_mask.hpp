#pragma once

#include "compute/core/geometry.hpp"

namespace boldscope {

/// The level that parts tissue from air: a fixed share of the median of what lies above it.
float tissueLevel(std::span<const float> values);

/// The brain in a mean EPI image: the bright voxels, less thin bridges and small islands, and with holes filled.
/// Voxels without data are 0. If the background is already blank, all others are kept.
Mask brainMask(const Image& mean);

/// 1 where a voxel or any of its six neighbours is 1.
std::vector<char> dilated(const std::vector<char>& set, Shape shape);

} // namespace boldscope
