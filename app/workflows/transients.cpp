#include "app/workflows/transients.hpp"

#include "app/workflows/inference.hpp"

namespace boldscope {
namespace {

TransientAnalysis wireTransients(Executor& executor, const Request& request) {
    const Settings& settings = request.settings;
    PreparedRuns runs = prepareRuns(executor, settings, loadRuns(executor, settings));
    ModelledSeries modelled{.designs = designRuns(executor, settings, runs)};
    modelled.addModel(executor, {.usesDefaults = false});
    Anatomy anatomy = registerAnatomy(executor, settings, runs);
    modelled.series = smoothRuns(executor, settings, runs);
    runs.maps = {mapTransients(executor, settings, settings.of<ThresholdOptions>(), runs, modelled)};
    runs.maps[0].header = runs.motion->grid;
    return TransientAnalysis(std::move(runs), std::move(modelled), std::move(anatomy));
}

} // namespace

ThresholdedMap mapTransients(Executor& executor, const Settings& settings, ThresholdOptions options,
                             const PreparedRuns& runs, const ModelledSeries& modelled) {
    const auto& step = settings.of<SearchTransients>();
    const auto mask = runs.mask.member(&AnalysisMask::domain);
    const auto pool = executor.make(PoolNoise{.dataFwhmMm = settings.of<SmoothRuns>().fwhmOn(mask->geometry)}, mask);
    const auto search = executor.make(step, modelled.series, pool, step.removedPart(modelled.designs->runs));
    if (options.criterion.method == Method::T)
        options.criterion.method = Method::Z; // A score has no degrees of freedom.
    ThresholdedMap result =
        thresholdMap(executor, settings, options, {.map = search.member(&TransientSearch::map), .domain = mask});
    result.search = search.value();
    return result;
}

const Workflow& transientsWorkflow() {
    static const Workflow workflow{
        .command = "transients",
        .summary = "Finds pulses of unknown onset and length; needs no events.",
        .input = runsInput(),
        .parameters =
            joined({runModelParameters(), RegisterT1::table(), thresholdParameters(), SearchTransients::table()}),
        .load = [](Executor& executor, const Settings& settings) { return loadRuns(executor, settings); },
        .wire = wiring(wireTransients)};
    return workflow;
}

} // namespace boldscope
