#include "app/workflows/prepared_runs.hpp"

#include "app/steps/mask_runs.hpp"
#include "app/steps/resample_runs.hpp"
#include "app/steps/review.hpp"

namespace boldscope {

InputKind runsInput() {
    return {.name = "BOLD", .help = "4-D files, one per run; or the 3-D files or folder of one run."};
}

LoadedRuns loadRuns(Executor& executor, const Settings& settings, TimingUse use) {
    const auto inputs = openInputs(executor, settings, findRuns);
    const auto sidecars = executor.make(ReadSidecars{}, inputs);
    const auto& timing = settings.of<TimeScans>();
    const auto timings = use == TimingUse::Modelled ? executor.make(timing, inputs, sidecars)
                                                    : executor.make(PassOnTiming{timing.trSeconds}, inputs, sidecars);
    const bool realigns = settings.of<EstimateMotion>().mode != Realign::Off && !inputs->runs[0].alreadyRealigned();
    const LoadedInputs loaded = readInputs(executor, settings, inputs, realigns);
    return {loaded, sidecars, timings, executor.make(SurveyScans{}, inputs, loaded.scans)};
}

PreparedRuns prepareRuns(Executor& executor, const Settings& settings, LoadedRuns loaded) {
    loaded.useBackend(executor);
    const HeaderForm form = settings.of<HeaderOptions>().form;
    PreparedRuns runs;
    runs.inputs = loaded.inputs;
    runs.sidecars = loaded.sidecars;
    runs.timings = loaded.timings;
    runs.surveys = loaded.surveys;
    runs.acquired = executor.make(UploadScans{}, loaded.scans);
    runs.motion = executor.make(settings.of<EstimateMotion>(), runs.inputs, runs.acquired, runs.surveys, form);
    runs.confounds = executor.make(settings.of<ChooseConfounds>(), runs.inputs, runs.motion);
    SelectScans selecting = settings.of<SelectScans>();
    // A design that is given whole has its own columns for whatever its author wanted to leave out.
    selecting.censorsDamage = selecting.censorsDamage.value_or(settings.of<GivenDesigns>().files.empty());
    runs.selections = executor.make(selecting, runs.inputs, runs.surveys, runs.motion, runs.confounds);
    executor.make(ReviewMotion{}, runs.inputs, runs.motion, runs.confounds, runs.selections);

    // From here on the selections go by value, so other confounds that leave the same scans leave the images alone.
    const auto& selections = *runs.selections;
    const auto gaps = executor.make(FindGaps{}, loaded.scans, selections);
    // The CPU's scans are the host's, and can be overwritten only once this hold on them is gone too.
    loaded.scans = {};
    runs.resampled =
        executor.make(ResampleRuns::of(*runs.timings, selections), executor.offer(runs.acquired), runs.motion);
    if (const auto& masks = settings.of<MaskOptions>(); !masks.files.empty()) {
        runs.usersMasks = *executor.make(
            SortMasks{.options = masks, .t1File = settings.of<ReadT1>().file, .form = form}, runs.inputs);
    }
    runs.mask = executor.make(MaskRuns{.options = runs.usersMasks.inRuns, .form = form}, runs.inputs, runs.resampled,
                              runs.motion, runs.surveys, gaps, selections);
    runs.quality = executor.make(AssessQuality{}, runs.resampled, runs.mask.member(&AnalysisMask::domain));
    executor.make(ReviewSignal{}, runs.inputs, runs.mask, runs.quality, selections);
    return runs;
}

} // namespace boldscope
