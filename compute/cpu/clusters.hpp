#pragma once

#include "compute/kernels/permutation.hpp"

#include <span>
#include <vector>

namespace boldscope {

/// The connected sets of voxels whose value times `sign` exceeds `threshold`.
std::vector<std::vector<int>> connectedSets(const Neighbourhood& neighbourhood, std::span<const float> values,
                                            float sign, float threshold);

/// Exact threshold-free cluster enhancement of the positive heights; the others give 0.
std::vector<float> enhanceClusters(const Neighbourhood& neighbourhood, std::span<const float> heights);

void run(const LargestCluster& k);
void run(const LargestTfce& k);

} // namespace boldscope
