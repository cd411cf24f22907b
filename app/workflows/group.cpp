#include "app/workflows/group.hpp"

#include "app/steps/compare_groups.hpp"
#include "app/steps/count_resels.hpp"
#include "app/steps/gather_maps.hpp"
#include "app/steps/mask_maps.hpp"
#include "app/steps/review.hpp"
#include "app/workflows/inference.hpp"

namespace boldscope {
namespace {

LoadedInputs loadGroupMaps(Executor& executor, const Settings& settings) {
    return readInputs(executor, settings, openInputs(executor, settings, findGroupMaps), /*realigns=*/false);
}

ThresholdedMap testContrast(Executor& executor, const Settings& settings, const GroupAnalysis& group, std::size_t index,
                            const Node<SubjectStructure>& structure) {
    const std::string& name = group.model->contrasts[index].name;
    const TestedContrast contrast{.weights = group.model->weights[index]};
    MapToTest tested{.domain = group.mask.member(&AnalysisMask::domain)};
    if (structure->hasUnequalVariances()) {
        const CompareGroups compare{.name = name, .weights = contrast.weights, .groups = structure->varianceGroups};
        tested.map = executor.make(compare, group.fits[0]);
    } else {
        tested.map = executor.make(EvaluateContrast{.name = name, .contrast = contrast}, group.fits);
    }
    tested.resels = [&] {
        return executor.make(MeasureResels{.contrast = contrast, .dof = group.bases[0].dof()}, group.fits,
                             tested.domain);
    };
    tested.permute = [&](PermutationPlan plan, const Node<Adjacency>& adjacency) {
        plan.contrast = contrast;
        return executor.make(PermuteGroup{std::move(plan)}, tested.map, adjacency, group.fits[0], structure);
    };
    return thresholdMap(executor, settings, settings.of<ThresholdOptions>(), tested);
}

GroupAnalysis wireGroup(Executor& executor, const Request& request) {
    const Settings& settings = request.settings;
    const LoadedInputs loaded = loadGroupMaps(executor, settings);
    loaded.useBackend(executor);
    const auto& designing = settings.of<DesignGroup>();
    const bool paired = designing.test == GroupTest::Paired;
    executor.make(settings.of<VetFirstLevels>(), loaded.inputs, paired);
    GroupAnalysis group({}, {.designs = executor.make(designing, loaded.inputs, settings.of<GivenDesigns>())});
    group.inputs = loaded.inputs;
    group.addModel(executor, settings.of<ModelContrasts>());
    group.mask =
        executor.make(MaskMaps{.options = settings.of<MaskOptions>(), .form = settings.of<HeaderOptions>().form},
                      loaded.inputs, loaded.scans);
    const auto domain = group.mask.member(&AnalysisMask::domain);
    group.series = executor.make(GatherMaps{.paired = paired}, loaded.scans, domain);
    group.fits = {executor.make(FitRun{.basis = group.bases[0]}, group.series, std::optional<Node<Buffer<int>>>())};
    executor.make(ReviewSubjects{}, loaded.inputs, group.series, group.bases[0]);
    for (const std::size_t contrast : group.wantedContrasts(request)) {
        const auto structure =
            executor.make(FindStructure{.contrast = contrast, .variances = settings.of<VarianceOptions>()},
                          group.designs, group.bases, group.model.member(&ContrastModel::contrasts));
        group.structures.push_back(structure.value());
        group.maps.push_back(testContrast(executor, settings, group, contrast, structure));
        group.maps.back().header = loaded.inputs->runs[0].header();
    }
    return group;
}

} // namespace

const Workflow& groupWorkflow() {
    static const Workflow workflow{
        .command = "group",
        .summary = "Tests subjects' effect maps, which must share a grid.",
        .input = {.name = "MAP", .help = "NIfTI or Analyze images."},
        .parameters = joined({MaskOptions::table(), headerParameters(), GivenDesigns::table(), DesignGroup::table(),
                              VarianceOptions::table(), VetFirstLevels::table(), ModelContrasts::table(),
                              thresholdParameters(), PermutationOptions::table(), ComputeOptions::table()}),
        .load = loadGroupMaps,
        .wire = wiring(wireGroup)};
    return workflow;
}

} // namespace boldscope
