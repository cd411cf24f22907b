#include "app/workflows/group.hpp"

#include "app/steps/count_resels.hpp"
#include "app/steps/gather_maps.hpp"
#include "app/steps/mask_maps.hpp"
#include "app/workflows/inference.hpp"

namespace boldscope {
namespace {

LoadedInputs loadGroupMaps(Executor& executor, const Settings& settings) {
    return readInputs(executor, settings, openInputs(executor, settings, findGroupMaps), /*realigns=*/false);
}

GroupAnalysis wireGroup(Executor& executor, const Request& request) {
    const Settings& settings = request.settings;
    const LoadedInputs loaded = loadGroupMaps(executor, settings);
    loaded.useBackend(executor);
    const auto& designing = settings.of<DesignGroup>();
    GroupAnalysis group({}, {.designs = executor.make(designing, loaded.inputs, settings.of<GivenDesigns>())});
    group.inputs = loaded.inputs;
    group.model = executor.make(settings.of<ModelContrasts>(), group.designs);
    group.mask = executor.make(
        MaskMaps{.options = settings.of<MaskOptions>(), .form = settings.of<HeaderOptions>().form}, loaded.scans);
    const auto domain = group.mask.member(&AnalysisMask::domain);
    group.series = executor.make(GatherMaps{.paired = designing.test == GroupTest::Paired}, loaded.scans, domain);
    const auto fit =
        executor.make(FitRun{.basis = group.model->model.bases[0]}, group.series, std::optional<Node<Smoother>>());
    group.fits = {fit};

    for (const std::size_t contrast : group.wantedContrasts(request)) {
        MapToTest tested{.map = group.evaluate(executor, contrast, /*inPercent=*/false), .domain = domain};
        tested.resels = [&] { return executor.make(MeasureResels{}, group.fits, domain); };
        tested.permute = [&](PermutationPlan plan, const Node<Adjacency>& adjacency) {
            plan.contrast = group.model->model.weights[contrast];
            return executor.make(PermuteGroup{std::move(plan)}, tested.map, adjacency, fit);
        };
        group.maps.push_back(thresholdMap(executor, settings, settings.of<ThresholdOptions>(), tested));
        group.maps.back().header = loaded.inputs->runs[0].header();
    }
    return group;
}

} // namespace

const Workflow& groupWorkflow() {
    static const Workflow workflow{.command = "group",
                                   .summary = "Tests subjects' effect maps, which must share a grid.",
                                   .input = {.name = "MAP", .help = "NIfTI or Analyze images."},
                                   .parameters =
                                       joined({MaskOptions::table(), HeaderOptions::table(), GivenDesigns::table(),
                                               DesignGroup::table(), ModelContrasts::table(), thresholdParameters(),
                                               PermutationOptions::table(), ComputeOptions::table()}),
                                   .load = loadGroupMaps,
                                   .wire = wiring(wireGroup)};
    return workflow;
}

} // namespace boldscope
