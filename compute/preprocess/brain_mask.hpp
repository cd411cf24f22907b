#pragma once

#include "compute/space/domain.hpp"

namespace boldscope {

/// Returns the size of a head relative to an adult human's, which defaults in millimetres are multiplied by. It is 1
/// unless both the field of view and the voxels are far smaller than for a human. A mouse has about 0.1.
double headScale(const Geometry& grid);

/// Returns the intensity that parts tissue from air, which is a fixed share of the median of what lies above it.
float tissueLevel(std::span<const float> values);
/// Returns that median, which is the usual brightness of tissue.
float tissueMedian(std::span<const float> values);

/// Finds the brain in a mean EPI image: the bright voxels, less thin bridges and small islands, and with holes filled.
/// Voxels without data must be 0. If the background is already blank, all other voxels are kept.
Domain brainMask(const Image& mean);

/// Grows a set of voxels by one step. The result is 1 where a voxel or any of its six neighbours is 1.
std::vector<char> dilated(const std::vector<char>& set, Shape shape);

} // namespace boldscope
