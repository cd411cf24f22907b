#include "app/workflows/inference.hpp"

#include "compute/core/error.hpp"

namespace boldscope {

ParameterTable thresholdParameters() { return joined({ThresholdOptions::table(), ReadAtlas::table()}); }

Shared<Atlas> atlasOf(Executor& executor, const Settings& settings) {
    const auto atlas = executor.make(settings.of<ReadAtlas>());
    return {atlas.value(), atlas->get()};
}

ThresholdedMap thresholdMap(Executor& executor, const Settings& settings, const ThresholdOptions& options,
                            const MapToTest& tested) {
    const auto& shuffling = settings.of<PermutationOptions>();
    const Threshold threshold{.method = options.criterion.method,
                              .level = options.criterion.level,
                              .sided = options.sided,
                              .connectivity = options.connectivity,
                              .minVoxels = options.minVoxels,
                              .clusterP = shuffling.clusterP};
    const bool usesResels = threshold.method == Method::RandomField;
    if ((usesResels && !tested.resels) || (threshold.usesPermutations() && !tested.permute)) {
        throw InputError(fmt::format("--threshold {} needs a model's residuals, which only analyze and group have",
                                     options.criterion.text()),
                         "threshold");
    }
    const auto adjacency = executor.make(FindNeighbours{.connectivity = options.connectivity}, tested.domain);
    std::optional<Node<Resels>> resels;
    std::optional<Node<PermutationTest>> test;
    if (usesResels) resels = tested.resels();
    if (threshold.usesPermutations())
        test = tested.permute({.method = threshold.method, .sided = threshold.sided, .options = shuffling}, adjacency);
    const auto thresholded = executor.make(ThresholdMap{threshold}, tested.map, tested.domain, adjacency, resels, test);

    const Geometry& grid = tested.domain->geometry;
    ThresholdedMap result{.map = tested.map.value(),
                          .domain = tested.domain.value(),
                          .toData = Mapping(grid.space),
                          .header = NiftiHeader::of(grid),
                          .thresholded = thresholded.value(),
                          .permutation = test ? test->value() : nullptr};
    if (grid.space.isMni()) result.atlas = atlasOf(executor, settings);
    return result;
}

} // namespace boldscope
