#include "compute/preprocess/brain_mask.hpp"

#include <bit>
#include <boost/pending/disjoint_sets.hpp>
#include <numeric>

namespace boldscope {
namespace {

constexpr float levelPerMedian = 0.4F;

std::vector<char> complement(std::vector<char> set) {
    for (char& member : set) member = static_cast<char>(member == 0);
    return set;
}

/// The parts of a set, joined by faces, that have at least `share` of the size of the largest. It joins stretches along
/// x, of which there are a fiftieth as many as voxels.
std::vector<char> largeParts(const std::vector<char>& set, Shape shape, double share) {
    struct Stretch {
        Index first;
        Index end;
    };
    std::vector<Stretch> stretches;
    for (auto row = set.begin(); row != set.end(); row += shape.x) {
        for (auto end = row, first = row; (first = std::find(end, row + shape.x, 1)) != row + shape.x;) {
            end = std::find(first, row + shape.x, 0);
            stretches.push_back({first - set.begin(), end - set.begin()});
        }
    }
    boost::disjoint_sets_with_storage<> parts(stretches.size());
    for (const int axis : {1, 2}) {
        const Index step = shape.step(axis);
        for (std::size_t own = 0, next = 0; own < stretches.size(); ++own) {
            const auto [first, end] = stretches[own];
            if (first / step % shape[axis] == 0) continue;
            while (stretches[next].end <= first - step) ++next;
            for (std::size_t other = next; stretches[other].first < end - step; ++other) parts.union_set(own, other);
        }
    }
    std::vector<Index> sizes(stretches.size());
    Index largest = 0;
    for (std::size_t i = 0; i < stretches.size(); ++i)
        largest = std::max(largest, sizes[parts.find_set(i)] += stretches[i].end - stretches[i].first);
    std::vector<char> kept(set.size());
    for (std::size_t i = 0; i < stretches.size(); ++i) {
        if (static_cast<double>(sizes[parts.find_set(i)]) >= share * static_cast<double>(largest))
            std::fill(kept.begin() + stretches[i].first, kept.begin() + stretches[i].end, 1);
    }
    return kept;
}

} // namespace

double headScale(const Geometry& grid) {
    constexpr double humanFieldMm = 200;
    constexpr double humanVoxelMm = 3;
    constexpr double smallestHuman = 0.6;
    const Point voxel = grid.voxelSize();
    const double scale =
        std::max(voxel.cwiseProduct(grid.extent()).maxCoeff() / humanFieldMm, voxel.minCoeff() / humanVoxelMm);
    return scale < smallestHuman ? scale : 1;
}

// Positive floats sort as their bits do, so the leading bits make a histogram with bins of 0.2%. Unlike a sample, it
// does not depend on the order of the voxels.
float tissueLevel(std::span<const float> values) {
    constexpr int droppedBits = 14;
    const auto binOf = [](float value) { return std::bit_cast<std::uint32_t>(value) >> droppedBits; };
    std::vector<int> upTo(binOf(std::numeric_limits<float>::infinity()) + 1);
    for (const float value : values) {
        if (value > 0) ++upTo[binOf(value)];
    }
    std::partial_sum(upTo.begin(), upTo.end(), upTo.begin());
    if (upTo.back() == 0) return 0;
    const auto levelFor = [&](Index rank) {
        const auto bin = static_cast<std::uint32_t>(std::ranges::upper_bound(upTo, rank) - upTo.begin());
        return levelPerMedian * std::bit_cast<float>(bin << droppedBits | 1U << (droppedBits - 1));
    };
    float level = levelFor(Index{upTo.back()} * 98 / 100);
    for (int round = 0; round < 10; ++round) level = levelFor((upTo[binOf(level)] + upTo.back() - 1) / 2);
    return level;
}

float tissueMedian(std::span<const float> values) { return tissueLevel(values) / levelPerMedian; }

std::vector<char> dilated(const std::vector<char>& set, Shape shape) {
    std::vector<char> grown = set;
    const auto addFrom = [&](Index from, Index to, Index count) {
        std::transform(set.data() + from, set.data() + from + count, grown.data() + to, grown.data() + to,
                       std::bit_or<char>());
    };
    for (int axis = 0; axis < 3; ++axis) {
        const Index step = shape.step(axis);
        const Index span = step * shape[axis];
        for (Index start = 0; start < shape.voxels(); start += span) {
            addFrom(start + step, start, span - step);
            addFrom(start, start + step, span - step);
        }
    }
    return grown;
}

Domain brainMask(const Image& mean) {
    const Geometry& geometry = mean.geometry;
    const float level = tissueLevel(mean.values);
    std::vector<char> bright(mean.values.size());
    std::ranges::transform(mean.values, bright.begin(), [=](float value) { return value > level; });
    const Index withData = std::ranges::count_if(mean.values, [](float value) { return value != 0; });
    if (10 * std::ranges::count(bright, 1) >= 9 * withData) {
        return Domain::where(geometry, [&](int voxel) { return mean.values[voxel] > level / 4; });
    }
    const auto core = largeParts(complement(dilated(complement(bright), geometry.shape)), geometry.shape, 0.2);
    auto brain = dilated(dilated(core, geometry.shape), geometry.shape);
    std::ranges::transform(brain, bright, brain.begin(), std::logical_and<>());
    const auto outside = largeParts(complement(brain), geometry.shape, 0.05);
    return Domain::where(geometry, [&](int voxel) { return outside[voxel] == 0; });
}

} // namespace boldscope
