#include "app/workflows/first_level.hpp"

#include "app/steps/count_resels.hpp"
#include "app/steps/review.hpp"
#include "app/workflows/inference.hpp"
#include "app/workflows/transients.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

void requireEventsInAllOrNone(const Inputs& inputs, const Designs& designs) {
    for (std::size_t run = 0; run < designs.events.size() && !designs.defaultContrasts.empty(); ++run) {
        if (!designs.events[run].empty()) continue;
        throw InputError(inputs.runs[run].name() + ": has no events, though other runs do; give --events once per run",
                         "events");
    }
}

void requireEvents(const Settings& settings, const Inputs& inputs, const Designs& designs) {
    if (!designs.defaultContrasts.empty() || !settings.of<GivenDesigns>().files.empty()) return;
    if (const auto& files = settings.of<ReadEvents>().files; !files.empty())
        throw InputError(files[0] + ": has no events", "events");
    throw InputError(inputs.runs[0].files[0].string() +
                         ": no events were found for it; give them with --events, or a matrix with --design",
                     "events");
}

std::vector<Node<RunFit>> fitRuns(Executor& executor, const Settings& settings, const PreparedRuns& runs,
                                  const ModelledSeries& modelled) {
    const auto& options = settings.of<NoiseOptions>();
    std::vector<Node<RunFit>> fits;
    for (std::size_t run = 0; run < runs.count(); ++run) {
        const Basis& basis = modelled.bases[run];
        const NoiseModel noise = noiseModelFor(options.order, runs.timings[run].trSeconds, basis);
        std::optional<Node<Buffer<int>>> sample;
        if (noise.kind == NoiseKind::Band)
            sample = executor.make(SampleNoise{}, runs.mask.member(&AnalysisMask::domain));
        fits.push_back(executor.make(FitRun{.run = run, .basis = basis, .noise = noise}, modelled.series, sample));
        if (noise.kind == NoiseKind::White) continue;
        const std::string band =
            fmt::format("AR({}) for the run; each voxel's variance from {} lags", noise.order, noise.bandLags);
        executor.note({"Noise", sample ? band : "AR(1) per voxel", "--noise " + options.name()});
    }
    return fits;
}

ThresholdedMap testContrast(Executor& executor, const Settings& settings, const FirstLevel& analysis,
                            std::size_t index) {
    const auto mask = analysis.mask.member(&AnalysisMask::domain);
    const auto& normalisation = analysis.normalisation;
    const TestedContrast contrast{.weights = analysis.model->weights[index], .inPercent = analysis.mask->hasBaseline};
    const EvaluateContrast evaluate{.name = analysis.model->contrasts[index].name, .contrast = contrast};
    MapToTest tested{.map = executor.make(evaluate, analysis.fits), .domain = mask};
    if (normalisation) {
        tested.map = executor.make(NormaliseMap{contrast}, tested.map, analysis.fits, *normalisation);
        tested.domain = normalisation->member(&Normalisation::domain);
    }
    tested.resels = [&] {
        const double coverage = normalisation ? std::min(1.0, (*normalisation)->coverage()) : 1;
        return executor.make(
            MeasureResels{.contrast = contrast, .dof = tested.map->distribution.dof, .coverage = coverage},
            analysis.fits, mask);
    };
    tested.permute = [&](PermutationPlan plan, const Node<Adjacency>& adjacency) {
        plan.contrast = contrast;
        return executor.make(PermuteRuns{std::move(plan)}, tested.map, adjacency, analysis.fits, normalisation);
    };
    ThresholdedMap result = thresholdMap(executor, settings, settings.of<ThresholdOptions>(), tested);
    result.inPercent = analysis.mask->hasBaseline;
    if (normalisation && analysis.inTemplate) result.toData = (*analysis.inTemplate)->templateToRun;
    return result;
}

/// Transients have no residuals to correct with, so beside contrasts they get the familywise control that they allow.
ThresholdOptions forTransients(ThresholdOptions options) {
    if (options.criterion.method >= Method::RandomField) options.criterion.method = Method::Bonferroni;
    return options;
}

} // namespace

FirstLevel wireFirstLevel(Executor& executor, const Request& request, const Amendment& amend) {
    const Settings& settings = request.settings;
    PreparedRuns runs = prepareRuns(executor, settings, loadRuns(executor, settings));
    ModelledSeries modelled{.designs = designRuns(executor, settings, runs)};
    if (amend) modelled.designs = amend(runs, modelled.designs);
    else requireEventsInAllOrNone(*runs.inputs, *modelled.designs);
    if (request.transients == WithTransients::Never) requireEvents(settings, *runs.inputs, *modelled.designs);
    modelled.addModel(executor, settings.of<ModelContrasts>());
    if (!amend) executor.make(ReviewContrasts{}, modelled.designs, modelled.model);
    Anatomy anatomy = registerAnatomy(executor, settings, runs);
    modelled.series = smoothRuns(executor, settings, runs);
    if (!modelled.model->contrasts.empty()) modelled.fits = fitRuns(executor, settings, runs, modelled);

    FirstLevel analysis(std::move(runs), std::move(modelled), std::move(anatomy));
    if (request.onlyMap != transientsName) {
        for (const std::size_t contrast : analysis.wantedContrasts(request))
            analysis.maps.push_back(testContrast(executor, settings, analysis, contrast));
    }
    if (request.transients == WithTransients::Always || analysis.maps.empty()) {
        const ThresholdOptions options = forTransients(settings.of<ThresholdOptions>());
        analysis.maps.push_back(mapTransients(executor, settings, options, analysis, analysis));
    }
    // In native space, images keep the input's own header, with both its forms and their codes.
    for (ThresholdedMap& map : analysis.maps) {
        if (settings.of<OutputSpace>().space == MapSpace::Native) map.header = analysis.motion->grid;
        if (map.atlas || map.isNormalised() || !analysis.inTemplate) continue;
        const Mapping& toRun = (*analysis.inTemplate)->templateToRun;
        if (!toRun.from().isMni()) continue;
        map.atlas = atlasOf(executor, settings);
        map.toMni = toRun.inverse();
    }
    return analysis;
}

const Workflow& firstLevelWorkflow() {
    static const Workflow workflow{
        .command = "analyze",
        .summary = "Realigns, models and thresholds one subject's runs.",
        .input = runsInput(),
        .parameters = joined({runModelParameters(), NoiseOptions::table(), ModelContrasts::table(), ReadT1::table(),
                              RegisterT1::table(), ReadLesion::table(), OutputSpace::table(), ReadTemplate::table(),
                              thresholdParameters(), PermutationOptions::table(), SearchTransients::table()}),
        .load = [](Executor& executor, const Settings& settings) { return loadRuns(executor, settings); },
        .wire =
            wiring(+[](Executor& executor, const Request& request) { return wireFirstLevel(executor, request, {}); })};
    return workflow;
}

Settings settingsOfUnit(const StudyUnit& unit, Settings common) {
    // Settings that have no inputs yet are those of the command line, whose files are meant for every unit.
    const bool filesAreForAll = common.inputs.empty();
    auto& events = common.edit<ReadEvents>();
    if (!filesAreForAll || events.files.empty()) events.files = unit.events;
    else if (events.files.size() == 1) events.files.resize(unit.runs.size(), std::string(events.files[0]));
    events.editedTables.clear();
    if (!filesAreForAll) common.edit<ReadLesion>().file.clear();
    if (auto& t1 = common.edit<ReadT1>().file; !filesAreForAll || t1.empty()) t1 = unit.anat;
    if (auto& mask = common.edit<MaskOptions>().files; mask.empty()) mask = unit.masks;
    // Preprocessed data is where it should be already.
    if (unit.preprocessed) common.edit<OutputSpace>().space = MapSpace::Native;
    common.command = firstLevelWorkflow().command;
    common.inputs = unit.runs;
    return common;
}

} // namespace boldscope
