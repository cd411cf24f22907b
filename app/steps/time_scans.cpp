#include "app/steps/time_scans.hpp"

#include "app/study/bids_name.hpp"
#include "compute/core/error.hpp"

#include <ranges>
#include <set>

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
    facts.push_back({"TR", fmt::format("{:.6g} s", seconds), source, disagrees, "tr", Urgency::Grave});
    return seconds;
}

/// Takes the moments at which scans start from the sidecar's VolumeTiming.
RunTiming unevenTiming(const Run& run, const Sidecar& sidecar, Facts& facts) {
    const std::vector<double>& starts = sidecar.volumeTiming;
    if (std::ssize(starts) != run.scans() ||
        std::ranges::adjacent_find(starts, std::greater_equal<>()) != starts.end()) {
        throw InputError(fmt::format("{}: VolumeTiming needs a rising time for each of {} scans, and has {} values",
                                     sidecar.files[0].string(), run.scans(), starts.size()),
                         "tr");
    }
    const double tr = (starts.back() - starts.front()) / static_cast<double>(starts.size() - 1);
    if (tr < shortestTrSeconds || tr > longestTrSeconds)
        throw InputError(fmt::format("{}: VolumeTiming has {:.6g} s between scans, which is not plausible",
                                     sidecar.files[0].string(), tr),
                         "tr");
    facts.push_back({"TR", fmt::format("{:.6g} s on average", tr), "the sidecar's VolumeTiming"});
    return {.trSeconds = tr, .unevenStarts = starts};
}

/// Returns the longest that the reading of a scan can take, which is until the next starts or the scanner falls silent.
double longestReadOf(const Run& run, const Sidecar& sidecar, const RunTiming& timing) {
    double seconds = timing.trSeconds;
    for (const auto [start, next] : std::views::pairwise(timing.unevenStarts))
        seconds = std::min(seconds, next - start);
    if (const double delay = sidecar.delayTime.value_or(0); delay < 0 || delay >= seconds)
        throw InputError(fmt::format("{}: DelayTime is {} s, which is not within the TR", run.name(), delay), "tr");
    seconds -= sidecar.delayTime.value_or(0);
    const double stated = sidecar.frameDuration.value_or(sidecar.acquisitionDuration.value_or(0));
    return stated > 0 && stated < seconds ? stated : seconds;
}

std::vector<double> timesInOrder(SliceOrder order, int slices, double secondsEach) {
    using enum SliceOrder;
    const bool alternates = order >= InterleavedUp;
    const int first = order >= InterleavedUp2 ? 1 : 0;
    std::vector<double> seconds(slices);
    for (int slice = 0; slice < slices; ++slice) {
        const int turn = slice / 2 + (slice % 2 == first ? 0 : (slices + 1 - first) / 2);
        seconds[slice] = secondsEach * (alternates ? turn : slice);
    }
    if (order == Down || order == InterleavedDown || order == InterleavedDown2) std::ranges::reverse(seconds);
    return seconds;
}

/// When the slices were taken, as far as that is known, and who says so.
struct KnownSlices {
    SliceTimes times;
    std::string source;
};

KnownSlices slicesOf(const Run& run, const Sidecar& sidecar, SliceOrder given, double readSeconds) {
    const NiftiHeader& header = run.header();
    SliceTimes times{.axis = header.sliceAxis < 0 ? 2 : header.sliceAxis};
    if (!sidecar.sliceDirection.empty()) times.axis = sidecar.sliceDirection[0] - 'i';
    const int slices = run.grid().shape[std::clamp(times.axis, 0, 2)];
    if (given != SliceOrder::Unknown) {
        times.seconds = timesInOrder(given, slices, readSeconds / slices);
        return {times, "--slice-order"};
    }
    if (!sidecar.sliceTiming.empty()) {
        times.seconds = sidecar.sliceTiming;
        if (sidecar.sliceDirection.ends_with('-')) std::ranges::reverse(times.seconds);
        return {times, "the sidecar"};
    }
    // Programs that correct slice timing often keep the header, but write fractions where the scanner had integers.
    const bool isAsScanned = header.valueBytes <= 2 || BidsName(stemOf(run.files[0])).value("desc") == "realigned";
    if (header.sliceOrder == SliceOrder::Unknown || !isAsScanned) return {};
    const bool fits = header.sliceSeconds > 0 && header.sliceSeconds * (slices - 1) < readSeconds;
    times.seconds = timesInOrder(header.sliceOrder, slices, fits ? header.sliceSeconds : readSeconds / slices);
    return {times, "the header's slice_code"};
}

/// The stretch of each scan in which it is read.
struct ReadWindow {
    double middle = 0;
    double seconds = 0;
};

ReadWindow readWindowOf(const std::vector<double>& sliceSeconds, double longest) {
    constexpr double leastBusyShare = 0.85;
    const std::set<double> moments(sliceSeconds.begin(), sliceSeconds.end());
    if (moments.size() < 2) return {longest / 2, longest};
    const auto count = static_cast<double>(moments.size());
    const double seconds = (*moments.rbegin() - *moments.begin()) * count / (count - 1);
    if (seconds > leastBusyShare * longest) return {longest / 2, longest};
    return {(*moments.begin() + *moments.rbegin()) / 2, seconds};
}

double referenceSecondsOf(const Run& run, const Sidecar& sidecar, std::optional<double> share, double tr,
                          const ReadWindow& read, Facts& facts) {
    const double seconds = share ? *share * tr : sidecar.startTime.value_or(read.middle);
    if (seconds < 0 || seconds > tr) {
        throw InputError(fmt::format("{}: {} puts a scan at {} s, which is not within the TR; give --reference-time",
                                     run.name(), sidecar.startTime ? "StartTime" : "SliceTiming", seconds),
                         "reference-time");
    }
    const char* middle = read.seconds < tr ? "the middle of the time in which it is read" : "the middle of the TR";
    const char* source = sidecar.startTime ? "the sidecar's StartTime" : middle;
    facts.push_back(
        {"Reference time", fmt::format("{:.4g} s into each scan", seconds), share ? "--reference-time" : source});
    return seconds;
}

/// Returns why the slices are not shifted, or nothing if they are.
const char* whyNotShifted(const Run& run, const Sidecar& sidecar, const TimeScans& step, const RunTiming& timing,
                          const KnownSlices& slices, const ReadWindow& read) {
    // The response changes too much in such a pause for the next scan to say anything about this one.
    constexpr double longestPauseSeconds = 3;
    if (step.sliceTiming == SliceTiming::Off) return "turned off";
    if (BidsName(stemOf(run.files[0])).value("desc") == "preproc") return "the file is preprocessed";
    if (sidecar.sliceTimingCorrected) return "the sidecar says that it is done";
    if (slices.source.empty()) return "no sidecar gives SliceTiming, and no order is known";
    if (!timing.unevenStarts.empty()) return "the scans are not evenly spaced";
    return timing.trSeconds - read.seconds > longestPauseSeconds ? "the scans are too sparse to interpolate" : nullptr;
}

void requireValid(const SliceTimes& times, const Run& run, const Sidecar& sidecar, double tr) {
    const auto fail = [&](const std::string& why) {
        throw InputError(fmt::format("{}: {}; mend it, or use --slice-timing off", sidecar.files[0].string(), why),
                         "slice-timing");
    };
    if (times.axis < 0 || times.axis > 2)
        fail(fmt::format("SliceEncodingDirection '{}' is not i, j or k", sidecar.sliceDirection));
    const int slices = run.grid().shape[times.axis];
    if (std::ssize(times.seconds) != slices)
        fail(fmt::format("SliceTiming has {} values for {} slices", times.seconds.size(), slices));
    const auto [earliest, latest] = std::ranges::minmax(times.seconds);
    if (earliest < 0 || latest > tr)
        fail(fmt::format("SliceTiming runs from {} to {}, which is not within the TR of {} s", earliest, latest, tr));
}

RunTiming timingOf(const Run& run, const Sidecar& sidecar, const TimeScans& step, Facts& facts) {
    RunTiming timing = sidecar.volumeTiming.empty() || step.trSeconds
                           ? RunTiming{.trSeconds = repetitionTime(run, sidecar, step.trSeconds, facts)}
                           : unevenTiming(run, sidecar, facts);
    const double longest = longestReadOf(run, sidecar, timing);
    const KnownSlices slices = slicesOf(run, sidecar, step.sliceOrder, longest);
    const ReadWindow read = readWindowOf(slices.times.seconds, longest);
    timing.referenceSeconds = referenceSecondsOf(run, sidecar, step.referenceShare, timing.trSeconds, read, facts);
    if (const char* whyNot = whyNotShifted(run, sidecar, step, timing, slices, read)) {
        facts.push_back({"Slice timing", "not corrected", whyNot});
        return timing;
    }
    requireValid(slices.times, run, sidecar, timing.trSeconds);
    facts.push_back({"Slice timing", fmt::format("corrected along axis {}", "ijk"[slices.times.axis]), slices.source});
    timing.sliceTimes = slices.times;
    return timing;
}

} // namespace

double RunTiming::startOf(Index scan) const {
    if (unevenStarts.empty()) return static_cast<double>(scan) * trSeconds;
    return scan < std::ssize(unevenStarts) ? unevenStarts[scan] : unevenStarts.back() + trSeconds;
}

ParameterTable TimeScans::table() {
    using enum SliceOrder;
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
             .help = "auto corrects it where the slices' times are known and it is not corrected yet."},
            {.name = "slice-order",
             .label = "Slice order",
             .field = choiceOf(&TimeScans::sliceOrder, {{"auto", Unknown},
                                                        {"ascending", Up},
                                                        {"descending", Down},
                                                        {"interleaved-ascending", InterleavedUp},
                                                        {"interleaved-descending", InterleavedDown},
                                                        {"interleaved-ascending-2", InterleavedUp2},
                                                        {"interleaved-descending-2", InterleavedDown2}}),
             .section = Section::Preprocess,
             .help = "The order of the slices as the file stores them; -2 starts at the second. auto takes the "
                     "sidecar's SliceTiming, else the header's slice_code."},
            {.name = "reference-time",
             .label = "Reference time",
             .field = fieldOf(&TimeScans::referenceShare),
             .section = Section::Preprocess,
             .unit = "TR",
             .help = "The moment within the TR that a scan stands for. Unset: the sidecar's StartTime, else the middle "
                     "of its reading.",
             .range = {0, 1, 0.05}}};
}

std::vector<RunTiming> TimeScans::operator()(StepContext& context, const Inputs& inputs,
                                             const std::vector<Sidecar>& sidecars) const {
    std::vector<RunTiming> timings;
    for (const auto& [run, sidecar] : std::views::zip(inputs.runs, sidecars))
        timings.push_back(timingOf(run, sidecar, *this, context.facts()));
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
