#include "app/analysis/preprocess.hpp"
#include "app/io/confounds.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

std::optional<SliceTimes> sliceTimesOf(const Run& run, const Settings& settings, double tr, Facts& facts) {
    const Sidecar& sidecar = run.sidecar;
    std::string whyNot;
    if (sidecar.sliceTiming.empty()) whyNot = "no sidecar gives SliceTiming";
    if (sidecar.sliceTimingCorrected) whyNot = "the sidecar says that it is done";
    if (BidsName(stemOf(run.files[0])).value("desc") == "preproc") whyNot = "the file is preprocessed";
    if (settings.sliceTiming == "off" || settings.job == Job::Realign) whyNot = "turned off";
    if (!whyNot.empty()) {
        facts.push_back({"Slice timing", "not corrected", whyNot});
        return std::nullopt;
    }
    const auto fail = [&](const std::string& why) {
        throw InputError(fmt::format("{}: {}; mend it, or use --slice-timing off", sidecar.files[0].string(), why),
                         "slice-timing");
    };
    SliceTimes times{run.header.sliceAxis < 0 ? 2 : run.header.sliceAxis, sidecar.sliceTiming};
    if (!sidecar.sliceDirection.empty()) times.axis = sidecar.sliceDirection[0] - 'i';
    if (times.axis < 0 || times.axis > 2)
        fail(fmt::format("SliceEncodingDirection '{}' is not i, j or k", sidecar.sliceDirection));
    if (sidecar.sliceDirection.ends_with('-')) std::ranges::reverse(times.seconds);
    const int slices = run.header.geometry.shape[times.axis];
    if (std::ssize(times.seconds) != slices)
        fail(fmt::format("SliceTiming has {} values for {} slices", times.seconds.size(), slices));
    const auto [earliest, latest] = std::ranges::minmax(times.seconds);
    if (earliest < 0 || latest > tr)
        fail(fmt::format("SliceTiming runs from {} to {}, which is not within the TR of {} s", earliest, latest, tr));
    facts.push_back({"Slice timing", fmt::format("corrected along axis {}", "ijk"[times.axis]), "the sidecar"});
    return times;
}

double referenceSecondsOf(const Run& run, const Settings& settings, double tr, Facts& facts) {
    const double seconds =
        settings.referenceTime ? *settings.referenceTime * tr : run.sidecar.startTime.value_or(tr / 2);
    if (seconds < 0 || seconds > tr) {
        throw InputError(fmt::format("{}: StartTime is {} s, which is not within the TR; give --reference-time",
                                     run.name(), seconds),
                         "reference-time");
    }
    const char* source = run.sidecar.startTime ? "the sidecar's StartTime" : "the middle of the TR";
    facts.push_back({"Reference time", fmt::format("{:.4g} s into each scan", seconds),
                     settings.referenceTime ? "--reference-time" : source});
    return seconds;
}

Path confoundsFileOf(const Loaded& loaded, std::size_t index, const Settings& settings, Facts& facts) {
    const Run& run = loaded.runs[index];
    if (!settings.confounds.empty()) {
        const auto files = filesOfRun(loaded, index, settings.confounds, "confounds", facts);
        if (files.size() != 1) refuse("--confounds gives {} files for {}, and it needs one", files.size(), run.name());
        return files[0];
    }
    if (!run.alreadyRealigned()) return {};
    Path beside = confoundsBeside(run.files[0]);
    if (beside.empty())
        facts.push_back(
            {"Confounds", "none, so motion is not in the model", "no table lies beside " + run.name(), true});
    return beside;
}

std::vector<char> notFiniteIn(const Run& run, const std::vector<int>& scans) {
    std::vector<char> flags = run.notFinite;
    for (auto flag = flags.begin(); (flag = std::find(flag, flags.end(), 1)) != flags.end(); ++flag) {
        *flag = static_cast<char>(std::ranges::any_of(scans, [&](int scan) {
            const float value = run.volumes.scans.row(scan)[flag - flags.begin()];
            return value == 0 && std::signbit(value);
        }));
    }
    return flags;
}

std::vector<char> blankIn(const Run& run, const std::vector<int>& scans) {
    constexpr std::size_t samples = 12;
    std::vector<char> blank(run.volumes.scans.columns, 1);
    const float* first = run.volumes.scans.row(scans.back());
    std::array<const float*, samples> others{};
    for (std::size_t i = 0; i < samples; ++i) others[i] = run.volumes.scans.row(scans[i * scans.size() / samples]);
    parallelFor(std::ssize(blank), [&](Index voxel) {
        for (std::size_t i = 0; i < samples && blank[voxel] != 0; ++i)
            blank[voxel] = static_cast<char>(others[i][voxel] == first[voxel]);
    });
    return blank;
}

void chooseScans(const Run& run, const Settings& settings, ScanPlan& plan, Facts& facts) {
    const int dropped = settings.job == Job::Realign ? 0 : settings.drop.value_or(run.survey.unsteady);
    if (settings.censorFd && plan.displacement.size() == 0) {
        throw InputError("--censor-fd needs the head's motion: realign, or give --confounds a file that says which "
                         "columns it is in (fMRIPrep's table, rp_*.txt or *.par)",
                         "censor-fd");
    }
    for (int scan = dropped; scan < run.scans; ++scan) {
        if (!settings.censorFd || plan.displacement[scan] <= *settings.censorFd) plan.kept.push_back(scan);
    }
    if (plan.kept.size() < 2) {
        throw InputError(
            fmt::format("{}: --drop and --censor-fd leave {} of its {} scans", run.name(), plan.kept.size(), run.scans),
            settings.censorFd ? "censor-fd" : "drop");
    }
    plan.dropped = dropped;
    plan.blank = blankIn(run, plan.kept);
    plan.notFinite = notFiniteIn(run, plan.kept);
    facts.push_back(
        {"Dropped", fmt::format("{} leading scans", dropped), settings.drop ? "--drop" : "brighter than the rest"});
    if (settings.censorFd)
        facts.push_back({"Censored", fmt::format("{} scans", run.scans - dropped - std::ssize(plan.kept)), run.name()});
}

} // namespace

std::vector<int> ScanPlan::censored() const {
    std::vector<int> rows;
    for (int row = 0; row < span(); ++row) {
        if (!std::ranges::binary_search(kept, first() + row)) rows.push_back(row);
    }
    return rows;
}

ScanPlans planScans(const Loaded& loaded, const Motion& motion, const Settings& settings) {
    ScanPlans plans;
    for (std::size_t index = 0; index < loaded.runs.size(); ++index) {
        const Run& run = loaded.runs[index];
        ScanPlan& plan = plans.runs.emplace_back(ScanPlan{.confounds = Design(run.scans)});
        if (settings.job == Job::Realign) {
            plan.trSeconds =
                settings.tr.value_or(run.sidecar.repetitionTime.value_or(run.header.trSeconds)); // only passed on
        } else {
            plan.trSeconds = repetitionTime(run, settings, plans.facts);
            plan.referenceSeconds = referenceSecondsOf(run, settings, plan.trSeconds, plans.facts);
        }
        plan.sliceTimes = sliceTimesOf(run, settings, plan.trSeconds, plans.facts);
        concerning("confounds", [&] {
            const Path file = confoundsFileOf(loaded, index, settings, plans.facts);
            const Confounds confounds(
                file, motion.applied() ? motionParameters(motion.runs[index], motion.grid.geometry.centre()) : Matrix(),
                run.scans);
            for (const std::string& name : confounds.select(settings.confoundColumns))
                plan.confounds.add(name, Role::Confound, confounds.column(name));
            plan.motion = confounds.motion();
            plan.displacement = confounds.displacement().value_or(Vector());
            if (!file.empty()) plans.files.push_back(file);
            if (plan.confounds.names.empty()) return;
            plans.facts.push_back({"Confounds", fmt::to_string(fmt::join(plan.confounds.names, ", ")),
                                   file.empty() ? "the realignment" : file.filename().string()});
        });
        chooseScans(run, settings, plan, plans.facts);
    }
    return plans;
}

} // namespace boldscope
