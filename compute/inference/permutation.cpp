#include "compute/inference/permutation.hpp"

#include "compute/core/parallel.hpp"
#include "compute/cpu/clusters.hpp"

#include <numeric>

namespace boldscope {
namespace {

/// A shuffle that equals the observed map but for rounding must count as reaching it.
constexpr float tieTolerance = 1e-5F;

StatMap mapOfCorrelations(const Distribution& distribution, std::vector<float> values) {
    for (float& value : values) value = static_cast<float>(distribution.fromCorrelation(value));
    return {.distribution = distribution, .statistic = values, .z = distribution.toZ(values)};
}

double heightOfZ(const NullProblem& problem, double z) { return problem.heightIsZ ? z : problem.distribution.fromZ(z); }

std::vector<float> heightTable(const NullProblem& problem) {
    std::vector<float> table(static_cast<std::size_t>(4.1F * heightKnotsPerUnit));
    for (std::size_t knot = 0; knot < table.size(); ++knot) {
        const double place = static_cast<double>(knot) / heightKnotsPerUnit;
        table[knot] = static_cast<float>(problem.distribution.fromCorrelation(std::sqrt(-std::expm1(-place * place))));
    }
    if (problem.heightIsZ) table = problem.distribution.toZ(table);
    for (float& height : table) height = std::max(height, 0.F);
    return table;
}

std::vector<float> observedMeasure(const NullProblem& problem, const StatMap& map, const Adjacency& adjacency,
                                   const Threshold& threshold) {
    std::vector<float> measure(map.z.size());
    if (threshold.method == Method::PermVoxel) {
        std::ranges::transform(map.z, measure.begin(), [&](float z) { return std::max(threshold.directed(z), 0.F); });
        return measure;
    }
    const auto& heights = problem.heightIsZ ? map.z : map.statistic;
    for (const float sign : threshold.signs()) {
        if (threshold.method == Method::PermTfce) {
            std::vector<float> directed(heights.size());
            std::ranges::transform(heights, directed.begin(), [=](float height) { return sign * height; });
            std::ranges::transform(measure, enhanceClusters(adjacency.view(), directed), measure.begin(),
                                   std::plus<>());
            continue;
        }
        const auto forming = static_cast<float>(heightOfZ(problem, threshold.zOfLevel(threshold.clusterP)));
        for (const auto& slots : connectedSets(adjacency.view(), heights, sign, forming)) {
            double total = 0;
            for (const int slot : slots)
                total += threshold.method == Method::PermMass ? std::abs(heights[slot]) - forming : 1;
            for (const int slot : slots) measure[slot] = static_cast<float>(total);
        }
    }
    return measure;
}

} // namespace

float NullDistribution::pOf(float value) const {
    const auto reaching = maxima.end() - std::ranges::lower_bound(maxima, value * (1 - tieTolerance));
    return static_cast<float>(1 + reaching) / static_cast<float>(1 + maxima.size());
}

NullSampler::NullSampler(Backend& backend, NullProblem problem, const Adjacency& adjacency, const Threshold& threshold)
    : backend_(backend), problem_(std::move(problem)), threshold_(threshold), adjacency_(adjacency.uploaded(backend)),
      heights_(backend.upload(heightTable(problem_))) {
    // One tested column gives signed correlations, but F has no sign, and its clusters must not part by one.
    if (problem_.distribution.kind == StatisticKind::F && problem_.columns.tested == 1) {
        problem_.design = sideBySide(Vector::Zero(problem_.design.rows()), problem_.design);
        problem_.columns.tested = 2;
    }
    const Matrix columns = problem_.design * (threshold.sided == Sided::Negative ? -1 : 1);
    design_ = backend.upload(std::vector<double>(columns.data(), columns.data() + columns.size()));
}

Index NullSampler::batchSize() const {
    const Index perShuffle = threshold_.method == Method::PermVoxel
                                 ? problem_.residuals.bytes() / 256 + 16 * design_.bytes()
                                 : problem_.residuals.pitch();
    // Each batch reads all residuals. Once they outgrow the caches, that takes as long as fitting some thirty shuffles.
    const Index fewest = std::min<Index>(problem_.residuals.rows / 3, 128);
    return roundUp(std::clamp<Index>(backend_.batchOf(perShuffle), fewest, 16384), shuffleTile);
}

void NullSampler::fit(const Shuffles::Batch& shuffles, Out maxima, Out maps) const {
    const Index count = shuffles.order.rows;
    const auto shuffled = backend_.allocate<double>(count, design_.columns);
    const auto tiles = backend_.allocate(divideUp(count, shuffleTile), design_.columns * shuffleTile);
    backend_.run(
        SignedPermutation{.values = design_, .order = shuffles.order, .signs = shuffles.signs, .shuffled = shuffled});
    backend_.run(TileShuffles{
        .shuffled = shuffled, .weights = problem_.columns.weighted ? problem_.design.rows() : 0, .tiles = tiles});
    backend_.run(ShuffledFit{.residuals = problem_.residuals,
                             .tiles = tiles,
                             .columns = problem_.columns,
                             .twoSided = threshold_.sided == Sided::Two,
                             .maxima = maxima,
                             .maps = maps});
}

StatMap NullSampler::observed() const {
    std::vector<int> order(problem_.design.rows());
    std::iota(order.begin(), order.end(), 0);
    const std::vector<int> signs(order.size(), threshold_.sided == Sided::Negative ? -1 : 1);
    const auto maps = backend_.allocate(shuffleTile, problem_.residuals.columns);
    fit({.order = backend_.upload(order), .signs = backend_.upload(signs)}, {}, maps);
    return mapOfCorrelations(problem_.distribution, backend_.downloadRow(maps));
}

Buffer<float> NullSampler::maxima(const Shuffles::Batch& shuffles) const {
    const Index count = shuffles.order.rows;
    const auto maxima = backend_.zeros(1, roundUp(count, shuffleTile));
    if (threshold_.method == Method::PermVoxel) {
        fit(shuffles, maxima, {});
        return maxima.narrowed(count);
    }
    const auto maps = backend_.allocate(maxima.columns, problem_.residuals.columns);
    fit(shuffles, {}, maps);
    const NullMaps in{.maps = maps.slice(0, count),
                      .heights = heights_,
                      .neighbourhood = adjacency_.view(),
                      .twoSided = threshold_.sided == Sided::Two};
    if (threshold_.method == Method::PermTfce) {
        backend_.run(LargestTfce{.in = in, .maxima = maxima});
    } else {
        const double z = threshold_.zOfLevel(threshold_.clusterP);
        const auto correlation =
            static_cast<float>(problem_.distribution.toCorrelation(problem_.distribution.fromZ(z)));
        backend_.run(LargestCluster{.in = in,
                                    .correlation = correlation,
                                    .height = static_cast<float>(heightOfZ(problem_, z)),
                                    .byMass = threshold_.method == Method::PermMass,
                                    .maxima = maxima});
    }
    return maxima.narrowed(count);
}

PermutationTest permutationTest(Backend& backend, const NullProblem& problem, const StatMap& map,
                                const Adjacency& adjacency, const Threshold& asked, Index permutations,
                                std::uint64_t seed, const std::function<void(const NullDistribution&)>& report) {
    const Threshold threshold = asked.forStatistic(map.distribution);
    const bool symmetric = threshold.sided == Sided::Two || map.distribution.kind == StatisticKind::F;
    Shuffles shuffles(problem.design, problem.exchange, symmetric, permutations, seed, problem.blocks);
    const NullSampler sampler(backend, problem, adjacency, threshold);
    PermutationTest test{
        {{}, shuffles.count(), shuffles.exhaustive()},
        observedMeasure(problem, problem.observesItself ? sampler.observed() : map, adjacency, threshold)};
    auto& maxima = test.null.maxima;
    while (std::ssize(maxima) < shuffles.count()) {
        const auto batch = shuffles.next(sampler.batchSize());
        auto found = backend.downloadRow(sampler.maxima({backend.upload(batch.order), backend.upload(batch.signs)}));
        if (threshold.method == Method::PermVoxel) found = mapOfCorrelations(problem.distribution, found).z;
        std::ranges::sort(found);
        const auto added = maxima.insert(maxima.end(), found.begin(), found.end());
        std::inplace_merge(maxima.begin(), added, maxima.end());
        backend.reportProgress(static_cast<double>(maxima.size()) / static_cast<double>(shuffles.count()));
        if (report) report(test.null);
    }
    test.familywiseP.resize(test.observed.size());
    parallelFor(std::ssize(test.observed),
                [&](Index slot) { test.familywiseP[slot] = test.null.pOf(test.observed[slot]); });
    return test;
}

} // namespace boldscope
