#include "app/steps/resample_runs.hpp"

namespace boldscope {

ResampleRuns ResampleRuns::of(const std::vector<RunTiming>& timings, const std::vector<ScanSelection>& selections) {
    ResampleRuns step{.shifts = std::vector<std::optional<SliceShift>>(timings.size())};
    for (std::size_t run = 0; run < timings.size(); ++run) {
        if (timings[run].sliceTimes) step.shifts[run] = {.timing = timings[run], .kept = selections[run].kept};
    }
    return step;
}

std::vector<Volumes> ResampleRuns::operator()(StepContext& context, Lent<std::vector<Volumes>> runs,
                                              const Motion& motion) const {
    Backend& backend = context.backend();
    std::vector<Volumes> results = runs.value;
    for (std::size_t index = 0; index < results.size(); ++index) {
        Volumes& run = results[index];
        if (const auto& shift = shifts[index]; shift && shift->timing.sliceTimes) {
            run.scans = correctSliceTiming(backend, run, *shift->timing.sliceTimes, shift->timing.trSeconds,
                                           shift->timing.referenceSeconds, shift->kept, runs.mayOverwrite);
        }
        // Shifted scans are this step's own, whoever holds the ones that it was given.
        const bool mayOverwrite = runs.mayOverwrite || shifts[index];
        if (motion.applied())
            run.scans =
                Resampler::interpolate(backend, run, motion.transforms(index), motion.grid.geometry, mayOverwrite);
        run.geometry = motion.grid.geometry;
    }
    return results;
}

} // namespace boldscope
