#include "app/analysis/preprocess.hpp"
#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>

namespace boldscope {
namespace {

struct Reference {
    NiftiHeader header;
    Image image;
    std::string source;
};

Reference referenceOf(const Run& run, const Settings& settings) {
    const auto number = parseNumber(settings.reference);
    if (!settings.reference.empty() && !number) {
        return {readHeader(settings.reference, settings.orientation),
                readImage(settings.reference, settings.orientation),
                "to " + Path(settings.reference).filename().string()};
    }
    const double scan = number.value_or(run.survey.typical);
    if (scan < 0 || scan >= static_cast<double>(run.scans) || scan != std::floor(scan)) {
        refuse("--reference {}: {} has scans 0 to {}", settings.reference, run.name(), run.scans - 1);
    }
    return {run.header,
            {run.header.geometry, run.volumes.scans.readRow(static_cast<Index>(scan))},
            fmt::format("to scan {}{}", scan, number ? "" : ", the nearest to the run's median image")};
}

/// Nothing if the runs were realigned, and else why not.
std::optional<std::string> tryRealigning(Backend& backend, const Loaded& loaded, const std::vector<Volumes>& volumes,
                                         const Settings& settings, Motion& motion) {
    const Reference reference = concerning("reference", [&] { return referenceOf(loaded.runs[0], settings); });
    if (auto reason = whyNotRegistrable(reference.image)) return reason;
    const MotionEstimator estimator(backend, {reference.image.geometry, backend.upload(reference.image.values)});
    Motion found{motion.grid, {}, {{"Realignment", "rigid, by local phase", reference.source}}};
    // A reference on a finer grid, or in another slab, gives the position only.
    if (reference.image.geometry.shape == motion.grid.geometry.shape) found.grid = reference.header;
    for (std::size_t run = 0; run < volumes.size(); ++run) {
        std::vector<int> failed;
        const auto& alignments = found.runs.emplace_back(estimator.estimate(volumes[run]));
        for (int scan = 0; scan < std::ssize(alignments); ++scan) {
            if (!alignments[scan].converged) failed.push_back(scan);
        }
        if (2 * failed.size() >= alignments.size()) {
            if (run > 0 || !settings.reference.empty())
                refuse("{}: most scans do not match the reference, and cannot be realigned to it",
                       loaded.runs[run].name());
            return "its scans share too little structure";
        }
        if (!failed.empty())
            found.facts.push_back(
                {"Not converged", fmt::format("scan {}", fmt::join(failed, ", ")), loaded.runs[run].name(), true});
    }
    motion = found;
    return std::nullopt;
}

} // namespace

std::vector<int> allScans(Index count) {
    std::vector<int> scans(count);
    std::iota(scans.begin(), scans.end(), 0);
    return scans;
}

std::vector<Transform> Motion::transforms(std::size_t run, const std::vector<int>& scans) const {
    std::vector<Transform> result(scans.size());
    std::ranges::transform(scans, result.begin(), [&](int scan) { return runs[run][scan].transform; });
    return result;
}

Motion estimateMotion(Backend& backend, const Loaded& loaded, const std::vector<Volumes>& volumes,
                      const Settings& settings) {
    Motion motion{loaded.runs[0].header};
    const bool insisted = settings.realign == "on" || settings.job == Job::Realign;
    std::optional<std::string> whyNot;
    if (settings.realign == "off" && !insisted) whyNot = "turned off";
    else if (!insisted && std::ranges::all_of(loaded.runs, &Run::alreadyRealigned)) whyNot = "the file is preprocessed";
    else whyNot = tryRealigning(backend, loaded, volumes, settings, motion);
    if (!whyNot) return motion;
    if (insisted)
        throw InputError(fmt::format("{}: cannot be realigned: {}", loaded.runs[0].files[0].string(), *whyNot),
                         "realign");
    for (const Run& run : loaded.runs) {
        if (run.header.geometry.sameGrid(motion.grid.geometry)) continue;
        throw InputError(fmt::format("{}: is not on the grid of {}, and the runs are not realigned ({})", run.name(),
                                     loaded.runs[0].name(), *whyNot),
                         "realign");
    }
    motion.facts.push_back(
        {"Realignment", "skipped", *whyNot, settings.realign == "auto" && !loaded.runs[0].alreadyRealigned()});
    return motion;
}

Volumes resampleRun(Backend& backend, const Volumes& run, const ScanPlan& plan, const Motion& motion, std::size_t index,
                    bool overwrite) {
    Volumes result = run;
    if (plan.sliceTimes) {
        result.scans = correctSliceTiming(backend, run, *plan.sliceTimes, plan.trSeconds, plan.referenceSeconds,
                                          plan.kept, overwrite);
    }
    if (!motion.applied()) return result;
    const auto transforms = motion.transforms(index, allScans(run.scans.rows));
    return {motion.grid.geometry,
            Resampler::interpolate(backend, result, transforms, motion.grid.geometry, overwrite || plan.sliceTimes)};
}

} // namespace boldscope
