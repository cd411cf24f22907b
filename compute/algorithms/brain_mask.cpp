#include "compute/algorithms/brain_mask.hpp"

#include "compute/algorithms/linear_algebra.hpp"
#include "compute/algorithms/voxel_graph.hpp"
#include "compute/cpu/clusters.hpp"

namespace boldscope {
namespace {

constexpr float levelPerMedian = 0.4F;

std::vector<char> complement(std::vector<char> set) {
    for (char& member : set) member = static_cast<char>(member == 0);
    return set;
}

/// The parts of a set, joined by faces, that have at least `share` of the size of the largest.
std::vector<char> largeParts(const std::vector<char>& set, const Geometry& geometry, double share) {
    const Mask members = Mask::where(geometry, [&](int voxel) { return set[voxel] != 0; });
    const auto parts = connectedSets(VoxelGraph(members, 6).view(), std::vector<float>(members.size(), 1), 1, 0);
    std::size_t largest = 0;
    for (const auto& part : parts) largest = std::max(largest, part.size());
    std::vector<char> kept(set.size());
    for (const auto& part : parts) {
        if (static_cast<double>(part.size()) < share * static_cast<double>(largest)) continue;
        for (const int slot : part) kept[members.voxels[slot]] = 1;
    }
    return kept;
}

} // namespace

float tissueLevel(std::span<const float> values) {
    std::vector<float> sorted;
    const std::size_t step = (values.size() / 20000) | 1;
    for (std::size_t i = 0; i < values.size(); i += step) {
        if (values[i] > 0) sorted.push_back(values[i]);
    }
    if (sorted.empty()) return 0;
    std::ranges::sort(sorted);
    float level = levelPerMedian * sorted[sorted.size() * 98 / 100];
    for (int round = 0; round < 10; ++round) {
        const auto first = std::ranges::lower_bound(sorted, level);
        level = levelPerMedian * first[(sorted.end() - first) / 2];
    }
    return level;
}

std::vector<char> dilated(const std::vector<char>& set, Shape shape) {
    std::vector<char> grown = set;
    for (int axis = 0; axis < 3; ++axis) {
        const Index step = shape.step(axis);
        const Index span = step * shape[axis];
        for (Index start = 0; start < shape.voxels(); start += span) {
            for (Index i = start + step; i < start + span; ++i) {
                grown[i] = static_cast<char>(grown[i] | set[i - step]);
                grown[i - step] = static_cast<char>(grown[i - step] | set[i]);
            }
        }
    }
    return grown;
}

Mask brainMask(const Image& mean) {
    const Geometry& geometry = mean.geometry;
    const float level = tissueLevel(mean.values);
    std::vector<char> bright(mean.values.size());
    std::ranges::transform(mean.values, bright.begin(), [=](float value) { return value > level; });
    const Index withData = std::ranges::count_if(mean.values, [](float value) { return value != 0; });
    if (10 * std::ranges::count(bright, 1) >= 9 * withData) {
        return Mask::where(geometry, [&](int voxel) { return mean.values[voxel] > level / 4; });
    }
    const auto core = largeParts(complement(dilated(complement(bright), geometry.shape)), geometry, 0.2);
    auto brain = dilated(dilated(core, geometry.shape), geometry.shape);
    std::ranges::transform(brain, bright, brain.begin(), std::logical_and<>());
    const auto outside = largeParts(complement(brain), geometry, 0.05);
    return Mask::where(geometry, [&](int voxel) { return outside[voxel] == 0; });
}

} // namespace boldscope
