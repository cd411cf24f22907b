#include "compute/cpu/clusters.hpp"

#include "compute/core/buffer.hpp"
#include "compute/core/parallel.hpp"
#include "compute/math/permutation.hpp"

#include <bit>
#include <boost/sort/spreadsort/integer_sort.hpp>

namespace boldscope {
namespace {

/// The voxels with positive heights, highest first.
std::vector<int> descending(std::span<const float> heights) {
    std::vector<std::uint64_t> keys;
    keys.reserve(heights.size());
    for (std::uint32_t voxel = 0; voxel < heights.size(); ++voxel) {
        if (heights[voxel] > 0)
            keys.push_back(std::uint64_t{~std::bit_cast<std::uint32_t>(heights[voxel])} << 32 | voxel);
    }
    boost::sort::spreadsort::integer_sort(keys.begin(), keys.end());
    std::vector<int> order(keys.size());
    std::ranges::transform(keys, order.begin(), [](std::uint64_t key) { return static_cast<int>(key & 0xFFFFFFFFU); });
    return order;
}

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

// Voxels join from the highest down. Each becomes a node of the tree of merging clusters, and its score is the sum of
// the gains from there to the root.
std::vector<float> enhanceClusters(const Neighbourhood& neighbourhood, std::span<const float> heights) {
    struct Set {
        int parent;
        int newestNode;
    };
    const std::vector<int> order = descending(heights);
    const int count = static_cast<int>(order.size());
    std::vector<int> setAt(neighbourhood.slots.columns, -1);
    std::vector<Set> sets;
    std::vector<int> sizes(count, 1);
    std::vector<int> nextNode(count, -1);
    const auto rootOf = [&](int set) {
        while (sets[set].parent != set) set = sets[set].parent = sets[sets[set].parent].parent;
        return set;
    };
    for (int node = 0; node < count; ++node) {
        int* here = setAt.data() + neighbourhood.cells.data[order[node]];
        // Most neighbours are absent or in one set. Collecting them without branches avoids a misprediction each.
        int present[26];
        int found = 0;
        for (const int step : rowOf(neighbourhood.steps)) {
            present[found] = here[step];
            found += static_cast<int>(here[step] >= 0);
        }
        int own = -1;
        for (int i = 0; i < found; ++i) {
            if (sets[present[i]].parent == own) continue;
            const int root = rootOf(present[i]);
            if (root == own) continue;
            const int below = sets[root].newestNode;
            nextNode[below] = node;
            const bool larger = own < 0 || sizes[below] > sizes[node];
            sizes[node] += sizes[below];
            if (own >= 0) sets[larger ? own : root].parent = larger ? root : own;
            own = larger ? root : own;
        }
        if (own < 0) {
            own = static_cast<int>(sets.size());
            sets.push_back({own, node});
        }
        sets[own].newestNode = node;
        *here = own;
    }
    std::vector<double> scores(count);
    std::vector<float> enhanced(heights.size());
    for (int node = count - 1; node >= 0; --node) {
        const int next = nextNode[node];
        scores[node] = (next < 0 ? 0 : scores[next]) +
                       math::tfceGain(sizes[node], heights[order[node]], next < 0 ? 0 : heights[order[next]]);
        enhanced[order[node]] = static_cast<float>(scores[node]);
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
