#include "app/steps/estimate_motion.hpp"

#include "compute/core/error.hpp"

#include <fmt/format.h>

namespace boldscope {
namespace {

struct ReferenceImage {
    NiftiHeader header;
    Image image;
    std::string source;
};

ReferenceImage referenceFromFile(Sources& sources, const Path& file, HeaderForm form) {
    return {.header = readHeader(sources, file, form),
            .image = readImage(sources, file, form),
            .source = "to " + file.filename().string()};
}

ReferenceImage referenceFromRun(const Run& run, const Volumes& volumes, std::optional<double> chosen, int typical) {
    const double scan = chosen.value_or(typical);
    if (scan < 0 || scan >= static_cast<double>(run.scans()) || scan != std::floor(scan))
        refuse("--reference {}: {} has scans 0 to {}", scan, run.name(), run.scans() - 1);
    return {.header = run.header(),
            .image = {run.grid(), volumes.scans.readRow(static_cast<Index>(scan))},
            .source = fmt::format("to scan {}{}", scan, chosen ? "" : ", the nearest to the run's median image")};
}

/// Fills `motion` in and returns nothing, or else returns why the runs cannot be realigned.
std::optional<std::string> tryRealigning(StepContext& context, const Inputs& inputs, const std::vector<Volumes>& runs,
                                         const ReferenceImage& reference, bool referenceWasChosen, Motion& motion) {
    if (auto reason = whyNotRegistrable(reference.image)) return reason;
    Backend& backend = context.backend();
    const MotionEstimator estimator(backend, {reference.image.geometry, backend.upload(reference.image.values)});
    Motion found{.grid = motion.grid};
    // A reference on a finer grid, or in another slab, gives the position only.
    if (reference.image.geometry.shape == motion.grid.geometry.shape) found.grid = reference.header;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        const auto& alignments = found.runs.emplace_back(estimator.estimate(runs[run]));
        const std::string name = inputs.runs[run].name();
        if (2 * std::ranges::count(alignments, false, &Alignment::converged) >= std::ssize(alignments)) {
            if (run > 0 || referenceWasChosen)
                refuse("{}: most scans do not match the reference, and cannot be realigned to it", name);
            return "its scans share too little structure";
        }
    }
    motion = std::move(found);
    context.facts().push_back({"Realignment", "rigid, by local phase", reference.source});
    return std::nullopt;
}

} // namespace

std::vector<Transform> Motion::transforms(std::size_t run, const std::vector<int>& scans) const {
    std::vector<Transform> result(scans.size());
    std::ranges::transform(scans, result.begin(), [&](int scan) { return runs[run][scan].transform; });
    return result;
}

std::vector<Transform> Motion::transforms(std::size_t run) const {
    std::vector<Transform> result(runs[run].size());
    std::ranges::transform(runs[run], result.begin(), &Alignment::transform);
    return result;
}

ParameterTable EstimateMotion::table() {
    const auto format = [](const MotionReference& reference) {
        return reference.scan ? numberText(*reference.scan) : reference.file;
    };
    const auto parse = [](const std::string& text, const Parameter&) {
        const auto scan = parseNumber(text);
        return MotionReference{.scan = scan, .file = scan ? "" : text};
    };
    return {
        {.name = "realign",
         .label = "Realign",
         .field =
             choiceOf(&EstimateMotion::mode, {{"auto", Realign::Auto}, {"on", Realign::On}, {"off", Realign::Off}}),
         .section = Section::Preprocess,
         .help = "Rigid motion correction. auto skips preprocessed files and data that cannot be registered."},
        {.name = "reference",
         .label = "Reference",
         .field = customField(&EstimateMotion::reference, format, parse),
         .section = Section::Preprocess,
         .unit = "SCAN|FILE",
         .help =
             "A scan of the first run, counted from 0, or an image such as an SBRef. Unset: the most typical scan."}};
}

Motion EstimateMotion::operator()(StepContext& context, const Inputs& inputs, const std::vector<Volumes>& runs,
                                  const std::vector<ScanSurvey>& surveys, HeaderForm form) const {
    const Run& first = inputs.runs[0];
    Motion motion{.grid = first.header()};
    std::optional<std::string> whyNot;
    if (mode == Realign::Off) {
        whyNot = "turned off";
    } else if (mode == Realign::Auto && std::ranges::all_of(inputs.runs, &Run::alreadyRealigned)) {
        whyNot = "the file is preprocessed";
    } else {
        const ReferenceImage image = withParameter("reference", [&] {
            return reference.file.empty() ? referenceFromRun(first, runs[0], reference.scan, surveys[0].typical)
                                          : referenceFromFile(context.sources(), reference.file, form);
        });
        whyNot = tryRealigning(context, inputs, runs, image, reference != MotionReference(), motion);
    }
    if (!whyNot) return motion;
    if (mode == Realign::On)
        throw InputError(fmt::format("{}: cannot be realigned: {}", first.files[0].string(), *whyNot), "realign");
    for (const Run& run : inputs.runs) {
        if (run.grid().sameGrid(first.grid())) continue;
        throw InputError(fmt::format("{}: is not on the grid of {}, and the runs are not realigned ({})", run.name(),
                                     first.name(), *whyNot),
                         "realign");
    }
    context.facts().push_back(
        {"Realignment", "skipped", *whyNot, mode == Realign::Auto && !first.alreadyRealigned(), "realign"});
    return motion;
}

} // namespace boldscope
