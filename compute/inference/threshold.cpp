#include "compute/inference/threshold.hpp"

#include "compute/core/error.hpp"
#include "compute/cpu/clusters.hpp"

namespace boldscope {
namespace {

constexpr double peakSeparationMm = 8;
constexpr std::size_t peaksPerCluster = 3;
constexpr double never = std::numeric_limits<double>::infinity();

/// Benjamini and Hochberg 1995. Returns a z just under the least that survives.
double falseDiscoveryZ(const std::vector<float>& z, const Threshold& threshold) {
    std::vector<float> candidates(z.size());
    std::ranges::transform(z, candidates.begin(), [&](float value) { return threshold.directed(value); });
    // The k smallest p all survive if they lie under q k / n. Dropping those that do not lowers k, until none is left.
    for (double critical = 0; !candidates.empty();) {
        critical = threshold.zOfLevel(threshold.level * static_cast<double>(candidates.size()) /
                                      static_cast<double>(z.size()));
        if (std::erase_if(candidates, [=](float value) { return value < critical; }) == 0)
            return std::nextafter(critical, -never);
    }
    return never;
}

double criticalZOf(const StatMap& map, const Threshold& threshold, const Corrections& corrections) {
    const double bonferroni = threshold.zOfLevel(threshold.level / static_cast<double>(map.z.size()));
    switch (threshold.method) {
    case Method::None: return 0;
    case Method::Z: return threshold.level;
    case Method::T:
        if (map.distribution.kind != StatisticKind::T)
            throw InputError("only a t map has a t threshold; use z: or p:", "threshold");
        return map.distribution.toZ(threshold.level);
    case Method::P: return threshold.zOfLevel(threshold.level);
    case Method::Fdr: return falseDiscoveryZ(map.z, threshold);
    case Method::Bonferroni: return bonferroni;
    case Method::RandomField:
        // Both bounds are valid, and on rough data Bonferroni's is the lower.
        return std::min(bonferroni,
                        randomFieldThreshold(map.distribution,
                                             corrections.resels.value_or(Resels{static_cast<double>(map.z.size())}),
                                             threshold.level / (threshold.sided == Sided::Two ? 2 : 1)));
    case Method::PermExtent:
    case Method::PermMass: return threshold.zOfLevel(threshold.clusterP);
    default: break;
    }
    double least = never;
    for (std::size_t slot = 0; slot < map.z.size(); ++slot) {
        if (corrections.familywiseP[slot] <= static_cast<float>(threshold.level))
            least = std::min<double>(least, std::abs(map.z[slot]));
    }
    return least == never ? never : std::nextafter(least, 0);
}

std::vector<int> peaksOf(const std::vector<int>& slots, const std::vector<float>& z, const Domain& mask,
                         const Adjacency& adjacency) {
    const float sign = z[slots[0]] < 0 ? -1 : 1;
    std::vector<int> peaks;
    // Only the highest few can become peaks, and a cluster may be half the brain.
    std::vector<int> candidates(std::min<std::size_t>(slots.size(), 4096));
    std::partial_sort_copy(slots.begin(), slots.end(), candidates.begin(), candidates.end(),
                           [&](int a, int b) { return std::pair(sign * z[a], b) > std::pair(sign * z[b], a); });
    for (const int slot : candidates) {
        bool isPeak = true;
        if (!peaks.empty())
            adjacency.forNeighbours(slot, [&](int other) { isPeak = isPeak && sign * z[other] <= sign * z[slot]; });
        const auto tooNear = [&](int peak) {
            return (mask.geometry.worldOf(mask.voxels[slot]) - mask.geometry.worldOf(mask.voxels[peak])).norm() <
                   peakSeparationMm;
        };
        if (isPeak && std::ranges::none_of(peaks, tooNear)) peaks.push_back(slot);
        if (peaks.size() == peaksPerCluster) break;
    }
    return peaks;
}

double parametricFamilywiseP(const StatMap& map, const Threshold& threshold, const std::optional<Resels>& resels,
                             double z) {
    const double bonferroni = upperTail(z) * static_cast<double>(map.z.size());
    return (threshold.sided == Sided::Two ? 2 : 1) *
           (resels && z > 2 ? std::min(bonferroni, randomFieldP(map.distribution, *resels, z)) : bonferroni);
}

std::optional<double> familywisePOf(const Cluster& cluster, const StatMap& map, const Threshold& threshold,
                                    const Corrections& corrections) {
    if (threshold.usesPermutations()) {
        return corrections
            .familywiseP[std::ranges::min(cluster.slots, {}, [&](int slot) { return corrections.familywiseP[slot]; })];
    }
    if (threshold.method < Method::Bonferroni) return std::nullopt;
    return parametricFamilywiseP(map, threshold, corrections.resels, std::abs(map.z[cluster.peaks[0]]));
}

void describe(Thresholded& result, bool isF) {
    const Threshold& threshold = result.threshold;
    constexpr std::array sides{"two-sided", "positive only", "negative only"};
    constexpr std::array wordings{"not thresholded",
                                  "uncorrected",
                                  "uncorrected t > {0:.4g}",
                                  "uncorrected p < {0:.3g}",
                                  "FDR q < {0:.3g}",
                                  "Bonferroni FWE p < {0:.3g}",
                                  "random-field FWE p < {0:.3g}",
                                  "permutation voxel FWE p ≤ {0:.3g}",
                                  "permutation cluster-extent FWE p ≤ {0:.3g}, clusters formed at p < {1:.3g}",
                                  "permutation cluster-mass FWE p ≤ {0:.3g}, clusters formed at p < {1:.3g}",
                                  "permutation TFCE FWE p ≤ {0:.3g}"};
    const std::string test = std::string(isF ? "F test" : sides.at(static_cast<std::size_t>(threshold.sided))) + ", " +
                             fmt::format(fmt::runtime(wordings.at(static_cast<std::size_t>(threshold.method))),
                                         threshold.level, threshold.clusterP);
    std::string height;
    if (threshold.method != Method::None && threshold.method != Method::PermTfce && std::isfinite(result.criticalZ))
        height = fmt::format(", z {}{:.2f}", threshold.sided == Sided::Negative ? "< −" : "> ", result.criticalZ);
    const std::string size = threshold.minVoxels > 1 ? fmt::format(", at least {} voxels", threshold.minVoxels) : "";
    result.wording = test + (threshold.method == Method::Z ? height : "") + size;
    result.legend = test + height + size + (result.clusters.empty() ? ": nothing survives" : "");
}

} // namespace

Threshold Threshold::forStatistic(const Distribution& distribution) const {
    Threshold copy = *this;
    if (distribution.kind == StatisticKind::F) copy.sided = Sided::Positive;
    return copy;
}

std::vector<float> Threshold::signs() const {
    if (sided == Sided::Two) return {1, -1};
    return {sided == Sided::Positive ? 1.F : -1.F};
}

Thresholded applyThreshold(const StatMap& map, const Domain& mask, const Adjacency& adjacency, const Threshold& asked,
                           const Corrections& corrections) {
    const Threshold threshold = asked.forStatistic(map.distribution);
    Thresholded result{threshold, std::max(0.0, criticalZOf(map, threshold, corrections)),
                       std::vector<int>(map.z.size())};
    std::vector<float> surviving(map.z.size());
    for (std::size_t slot = 0; slot < surviving.size(); ++slot) {
        bool survives = threshold.directed(map.z[slot]) > result.criticalZ;
        if (threshold.usesPermutations())
            survives = corrections.familywiseP[slot] <= static_cast<float>(threshold.level);
        // Where the degrees of freedom differ from voxel to voxel, no one z goes with a t.
        if (threshold.method == Method::T) survives = threshold.directed(map.statistic[slot]) > threshold.level;
        surviving[slot] = survives ? map.z[slot] : 0;
    }
    for (const float sign : threshold.signs()) {
        for (auto& slots : connectedSets(adjacency.view(), surviving, sign, 0)) {
            if (std::ssize(slots) < threshold.minVoxels) continue;
            double mass = 0;
            for (const int slot : slots) mass += std::abs(map.z[slot]) - result.criticalZ;
            auto peaks = peaksOf(slots, map.z, mask, adjacency);
            Cluster& cluster = result.clusters.emplace_back(Cluster{std::move(slots), std::move(peaks), mass});
            cluster.familywiseP = familywisePOf(cluster, map, threshold, corrections);
        }
    }
    std::ranges::stable_sort(result.clusters, std::greater<>(),
                             [&](const Cluster& cluster) { return std::abs(map.z[cluster.peaks[0]]); });
    for (int index = 0; index < std::ssize(result.clusters); ++index) {
        for (const int slot : result.clusters[index].slots) result.labels[slot] = index + 1;
        result.survivors += std::ssize(result.clusters[index].slots);
    }
    describe(result, map.distribution.kind == StatisticKind::F);
    result.resels = corrections.resels;
    return result;
}

double levelAt(const StatMap& map, const Thresholded& thresholded, double z) {
    const Threshold& threshold = thresholded.threshold;
    const double p = upperTail(z) * (threshold.sided == Sided::Two ? 2 : 1);
    switch (threshold.method) {
    case Method::None:
    case Method::Z: return z;
    case Method::T: return map.distribution.fromZ(z);
    case Method::P: return p;
    case Method::Fdr: {
        const Index beyond = std::ranges::count_if(map.z, [&](float value) { return threshold.directed(value) > z; });
        return p * static_cast<double>(map.z.size()) / static_cast<double>(std::max<Index>(beyond, 1));
    }
    default: return parametricFamilywiseP(map, threshold, thresholded.resels, z);
    }
}

} // namespace boldscope
