#include "app/workflows/threshold.hpp"

#include "app/steps/count_resels.hpp"
#include "app/steps/mask_maps.hpp"
#include "app/steps/read_statistic.hpp"
#include "app/workflows/inference.hpp"
#include "app/workflows/loading.hpp"

namespace boldscope {
namespace {

LoadedInputs loadSingleMap(Executor& executor, const Settings& settings) {
    return readInputs(executor, settings, openInputs(executor, settings, findSingleMap), /*realigns=*/false);
}

GivenMap wireThreshold(Executor& executor, const Request& request) {
    const Settings& settings = request.settings;
    const LoadedInputs loaded = loadSingleMap(executor, settings);
    loaded.useBackend(executor);
    GivenMap analysis;
    analysis.inputs = loaded.inputs;
    ThresholdOptions options = settings.of<ThresholdOptions>();
    analysis.mask = executor.make(MaskMaps{.options = settings.of<MaskOptions>(),
                                           .form = settings.of<HeaderOptions>().form,
                                           .correctsForTests = options.criterion.method > Method::P},
                                  loaded.inputs, loaded.scans);
    const auto domain = analysis.mask.member(&AnalysisMask::domain);
    const auto map = executor.make(settings.of<ReadStatistic>(), loaded.inputs, loaded.scans, domain);

    const Run& file = loaded.inputs->runs[0];
    if (map->distribution.kind == StatisticKind::Z && isZOfF(file)) {
        options.sided = Sided::Positive;
        executor.note({"Tails", "one", "the z values are those of an F test"});
    }
    const auto resels = [&] { return executor.make(settings.of<AssumeResels>(), domain); };
    analysis.maps = {thresholdMap(executor, settings, options, {.map = map, .domain = domain, .resels = resels})};
    analysis.maps[0].header = file.header();
    return analysis;
}

} // namespace

const Workflow& thresholdWorkflow() {
    static const Workflow workflow{.command = "threshold",
                                   .summary = "Thresholds any program's statistic map.",
                                   .input = {.name = "MAP", .help = "A NIfTI or Analyze image."},
                                   .parameters =
                                       joined({MaskOptions::table(), headerParameters(), ReadStatistic::table(),
                                               AssumeResels::table(), thresholdParameters(), ComputeOptions::table()}),
                                   .load = loadSingleMap,
                                   .wire = wiring(wireThreshold)};
    return workflow;
}

} // namespace boldscope
