#include "app/steps/time_scans.hpp"

#include "app/study/bids_name.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

constexpr double shortestTrSeconds = 0.02;
constexpr double longestTrSeconds = 30;

double repetitionTime(const Run& run, const Sidecar& sidecar, std::optional<double> given, Facts& facts) {
    const double inHeader = run.header().trSeconds;
    const std::string& unit = run.header().trUnit;
    double seconds = inHeader;
    std::string source = unit.empty() ? "the header, which names no unit" : "the header, in " + unit;
    if (sidecar.repetitionTime) {
        seconds = *sidecar.repetitionTime;
        source = "the sidecar";
    }
    if (given) {
        seconds = *given;
        source = "--tr";
    } else if (seconds == 0 || (source.ends_with("no unit") && seconds == 1)) {
        // A bare 1 is what libraries write when they were told nothing.
        throw InputError(run.files[0].string() + ": has no TR in a sidecar or its header; give it with --tr SECONDS",
                         "tr");
    } else if (seconds < shortestTrSeconds || seconds > longestTrSeconds) {
        throw InputError(fmt::format("{}: a TR of {:.6g} s (from {}) is not plausible; give it with --tr SECONDS",
                                     run.files[0].string(), seconds, source),
                         "tr");
    }
    const bool disagrees = !given && inHeader > 0 && std::abs(inHeader - seconds) > 1e-3 * seconds;
    if (disagrees) source += fmt::format("; the header of {} disagrees, with {:.6g} s", run.name(), inHeader);
    facts.push_back({"TR", fmt::format("{:.6g} s", seconds), source, disagrees});
    return seconds;
}

double referenceSecondsOf(const Run& run, const Sidecar& sidecar, std::optional<double> share, double tr,
                          Facts& facts) {
    const double seconds = share ? *share * tr : sidecar.startTime.value_or(tr / 2);
    if (seconds < 0 || seconds > tr) {
        throw InputError(fmt::format("{}: StartTime is {} s, which is not within the TR; give --reference-time",
                                     run.name(), seconds),
                         "reference-time");
    }
    const char* source = sidecar.startTime ? "the sidecar's StartTime" : "the middle of the TR";
    facts.push_back(
        {"Reference time", fmt::format("{:.4g} s into each scan", seconds), share ? "--reference-time" : source});
    return seconds;
}

std::optional<SliceTimes> sliceTimesOf(const Run& run, const Sidecar& sidecar, SliceTiming mode, double tr,
                                       Facts& facts) {
    std::string whyNot;
    if (sidecar.sliceTiming.empty()) whyNot = "no sidecar gives SliceTiming";
    if (sidecar.sliceTimingCorrected) whyNot = "the sidecar says that it is done";
    if (BidsName(stemOf(run.files[0])).value("desc") == "preproc") whyNot = "the file is preprocessed";
    if (mode == SliceTiming::Off) whyNot = "turned off";
    if (!whyNot.empty()) {
        facts.push_back({"Slice timing", "not corrected", whyNot});
        return std::nullopt;
    }
    const auto fail = [&](const std::string& why) {
        throw InputError(fmt::format("{}: {}; mend it, or use --slice-timing off", sidecar.files[0].string(), why),
                         "slice-timing");
    };
    SliceTimes times{.axis = run.header().sliceAxis < 0 ? 2 : run.header().sliceAxis, .seconds = sidecar.sliceTiming};
    if (!sidecar.sliceDirection.empty()) times.axis = sidecar.sliceDirection[0] - 'i';
    if (times.axis < 0 || times.axis > 2)
        fail(fmt::format("SliceEncodingDirection '{}' is not i, j or k", sidecar.sliceDirection));
    if (sidecar.sliceDirection.ends_with('-')) std::ranges::reverse(times.seconds);
    const int slices = run.grid().shape[times.axis];
    if (std::ssize(times.seconds) != slices)
        fail(fmt::format("SliceTiming has {} values for {} slices", times.seconds.size(), slices));
    const auto [earliest, latest] = std::ranges::minmax(times.seconds);
    if (earliest < 0 || latest > tr)
        fail(fmt::format("SliceTiming runs from {} to {}, which is not within the TR of {} s", earliest, latest, tr));
    facts.push_back({"Slice timing", fmt::format("corrected along axis {}", "ijk"[times.axis]), "the sidecar"});
    return times;
}

} // namespace

ParameterTable TimeScans::table() {
    return {{.name = "tr",
             .label = "TR",
             .field = fieldOf(&TimeScans::trSeconds),
             .section = Section::Data,
             .unit = "s",
             .help = "Time between scans. Unset: the sidecar's, else the header's.",
             .range = {0.01, 60, 0.1}},
            {.name = "slice-timing",
             .label = "Slice timing",
             .field = choiceOf(&TimeScans::sliceTiming, {{"auto", SliceTiming::Auto}, {"off", SliceTiming::Off}}),
             .section = Section::Preprocess,
             .help = "auto corrects it where the sidecar gives SliceTiming and it is not corrected yet."},
            {.name = "reference-time",
             .label = "Reference time",
             .field = fieldOf(&TimeScans::referenceShare),
             .section = Section::Preprocess,
             .unit = "TR",
             .help = "The moment within the TR that a scan stands for. Unset: the sidecar's StartTime, else 0.5.",
             .range = {0, 1, 0.05}}};
}

std::vector<RunTiming> TimeScans::operator()(StepContext& context, const Inputs& inputs,
                                             const std::vector<Sidecar>& sidecars) const {
    std::vector<RunTiming> timings;
    for (std::size_t index = 0; index < sidecars.size(); ++index) {
        const Run& run = inputs.runs[index];
        const double tr = repetitionTime(run, sidecars[index], trSeconds, context.facts());
        timings.push_back(
            {.trSeconds = tr,
             .referenceSeconds = referenceSecondsOf(run, sidecars[index], referenceShare, tr, context.facts()),
             .sliceTimes = sliceTimesOf(run, sidecars[index], sliceTiming, tr, context.facts())});
    }
    return timings;
}

std::vector<RunTiming> PassOnTiming::operator()(StepContext& /*context*/, const Inputs& inputs,
                                                const std::vector<Sidecar>& sidecars) const {
    std::vector<RunTiming> timings;
    for (std::size_t index = 0; index < sidecars.size(); ++index) {
        const double stored = sidecars[index].repetitionTime.value_or(inputs.runs[index].header().trSeconds);
        timings.push_back({.trSeconds = trSeconds.value_or(stored)});
    }
    return timings;
}

} // namespace boldscope
