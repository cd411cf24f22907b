#include "compute/cpu/clusters.hpp"

#include "compute/core/buffer.hpp"
#include "compute/core/parallel.hpp"
#include "compute/math/permutation.hpp"

#include <bit>
#include <numeric>
#include <utility>

namespace boldscope {
namespace {

struct Ranked {
    float height;
    int voxel;
};

/// The voxels with positive heights, highest first. Such floats order as their bits do, so this is a radix sort.
std::vector<Ranked> descending(std::span<const float> heights) {
    constexpr int digitBits = 11;
    std::vector<Ranked> ranked(heights.size());
    std::size_t count = 0;
    for (int voxel = 0; voxel < std::ssize(heights); ++voxel) {
        ranked[count] = {heights[voxel], voxel};
        count += static_cast<std::size_t>(heights[voxel] > 0);
    }
    ranked.resize(count);
    std::vector<Ranked> spare(count);
    for (int shift = 0; shift < 32; shift += digitBits) {
        const auto digitOf = [=](Ranked one) {
            return ~std::bit_cast<std::uint32_t>(one.height) >> shift & ((1U << digitBits) - 1);
        };
        std::array<int, 1 << digitBits> starts{};
        for (const Ranked one : ranked) ++starts[digitOf(one)];
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
        for (const Ranked one : ranked) spare[starts[digitOf(one)]++] = one;
        ranked.swap(spare);
    }
    return ranked;
}

/// Clusters as the threshold falls. Each voxel that joins is a node of the tree in which they merge.
class MergeTree {
public:
    MergeTree(const Neighbourhood& neighbourhood, int nodes)
        : sizes(nodes, 1), next(nodes, -1), steps_(rowOf(neighbourhood.steps)), setAt_(neighbourhood.slots.columns) {}

    void prefetch(int cell) const {
        for (std::size_t i = 0; i < steps_.size(); i += 3) __builtin_prefetch(&setAt_[cell + steps_[i]]);
    }

    void add(int node, int cell) {
        int* here = &setAt_[cell];
        // Nearly always the neighbours are absent or all in one set, which this finds without a branch.
        int highest = 0;
        unsigned lowestLessOne = ~0U;
        for (const int step : steps_) {
            const int set = parents_[here[step]];
            highest = std::max(highest, set);
            lowestLessOne = std::min(lowestLessOne, static_cast<unsigned>(set - 1));
        }
        int own = 0;
        if (highest == 0) {
            own = static_cast<int>(parents_.size());
            parents_.push_back(own);
            newestNodes_.push_back(node);
        } else if (lowestLessOne + 1 == static_cast<unsigned>(highest) && parents_[highest] == highest) {
            own = absorb(node, 0, highest);
        } else {
            for (const int step : steps_) {
                if (const int root = rootOf(here[step]); root != 0 && root != own) own = absorb(node, own, root);
            }
        }
        newestNodes_[own] = node;
        *here = own;
    }

    std::vector<int> sizes; ///< of each node's cluster
    std::vector<int> next;  ///< the node at which that cluster next grows, or −1

private:
    int rootOf(int set) {
        int root = set;
        while (parents_[root] != root) root = parents_[root];
        return parents_[set] = root;
    }

    /// Joins the set `root` to the node's own, and returns the larger of the two.
    int absorb(int node, int own, int root) {
        const int below = newestNodes_[root];
        const bool larger = own == 0 || sizes[below] > sizes[node];
        next[below] = node;
        sizes[node] += sizes[below];
        if (own != 0) parents_[larger ? own : root] = larger ? root : own;
        return larger ? root : own;
    }

    std::span<const int> steps_;
    std::vector<int> setAt_; ///< set 0 stands for no voxel
    std::vector<int> parents_{0};
    std::vector<int> newestNodes_{0};
};

std::span<const float> signsOf(const NullMaps& in) {
    static constexpr float signs[] = {1, -1};
    return {signs, in.twoSided ? 2U : 1U};
}

} // namespace

std::vector<std::vector<int>> connectedSets(const Neighbourhood& neighbourhood, std::span<const float> values,
                                            float sign, float threshold) {
    std::vector<char> waiting(values.size());
    std::ranges::transform(values, waiting.begin(), [=](float value) { return sign * value > threshold; });
    std::vector<std::vector<int>> sets;
    const char* const end = waiting.data() + waiting.size();
    for (const char* seed = waiting.data();
         seed != end && (seed = static_cast<const char*>(std::memchr(seed, 1, end - seed))) != nullptr;) {
        auto& members = sets.emplace_back(1, static_cast<int>(seed - waiting.data()));
        waiting[members[0]] = 0;
        for (std::size_t next = 0; next < members.size(); ++next) {
            const int* slots = neighbourhood.slots.data + neighbourhood.cells.data[members[next]];
            for (const int step : rowOf(neighbourhood.steps)) {
                if (const int other = slots[step]; other >= 0 && std::exchange(waiting[other], 0) != 0)
                    members.push_back(other);
            }
        }
    }
    return sets;
}

// A voxel's score is the sum of the gains from its node to the tree's root.
std::vector<float> enhanceClusters(const Neighbourhood& neighbourhood, std::span<const float> heights) {
    constexpr int ahead = 6;
    const std::vector<Ranked> order = descending(heights);
    const int count = static_cast<int>(order.size());
    std::vector<int> cells(count);
    std::ranges::transform(order, cells.begin(), [&](Ranked one) { return neighbourhood.cells.data[one.voxel]; });
    MergeTree tree(neighbourhood, count);
    for (int node = 0; node < count; ++node) {
        tree.prefetch(cells[std::min(node + ahead, count - 1)]);
        tree.add(node, cells[node]);
    }
    std::vector<double> scores(count);
    std::vector<float> enhanced(heights.size());
    for (int node = count - 1; node >= 0; --node) {
        const int next = tree.next[node];
        scores[node] = (next < 0 ? 0 : scores[next]) +
                       math::tfceGain(tree.sizes[node], order[node].height, next < 0 ? 0 : order[next].height);
        enhanced[order[node].voxel] = static_cast<float>(scores[node]);
    }
    return enhanced;
}

void run(const LargestCluster& k) {
    parallelFor(k.in.maps.rows, [&](Index map) {
        const auto values = rowOf(k.in.maps, map);
        unsigned long long largest = 0;
        for (const float sign : signsOf(k.in)) {
            for (const auto& members : connectedSets(k.in.neighbourhood, values, sign, k.correlation)) {
                unsigned long long total = 0;
                for (const int voxel : members) total += math::clusterShare(k, values[voxel]);
                largest = std::max(largest, total);
            }
        }
        k.maxima.data[map] = static_cast<float>(largest) / math::massUnitsPerOne;
    });
}

void run(const LargestTfce& k) {
    parallelFor(k.in.maps.rows, [&](Index map) {
        const auto values = rowOf(k.in.maps, map);
        std::vector<float> magnitudes(values.size());
        std::vector<float> heights(values.size());
        std::ranges::transform(values, magnitudes.begin(),
                               [&](float value) { return math::heightOf(k.in.heights, value); });
        for (const float sign : signsOf(k.in)) {
            std::ranges::transform(values, magnitudes, heights.begin(),
                                   [=](float value, float magnitude) { return sign * value > 0 ? magnitude : 0; });
            k.maxima.data[map] =
                std::max(k.maxima.data[map], std::ranges::max(enhanceClusters(k.in.neighbourhood, heights)));
        }
    });
}

} // namespace boldscope
