#include "app/steps/select_scans.hpp"

#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace boldscope {
namespace {

/// Gathers what the survey, the realignment and the table of confounds have found after the first `dropped` scans.
std::map<int, Damage> damageOf(const ScanSurvey& survey, std::span<const Alignment> alignments,
                               const RunConfounds& confounds, int dropped) {
    std::map<int, Damage> damaged = survey.damaged;
    for (int scan = 0; scan < std::ssize(alignments); ++scan) {
        if (!alignments[scan].converged) damaged.emplace(scan, Damage::NotRealigned);
    }
    for (const int scan : confounds.unsteady) damaged.emplace(scan, Damage::NotSteady);
    damaged.erase(damaged.begin(), damaged.lower_bound(dropped));
    return damaged;
}

int leadingFlags(const RunConfounds& confounds) {
    int count = 0;
    while (std::ranges::contains(confounds.unsteady, count)) ++count;
    return count;
}

/// Lists ascending scans, with those in a row as a range.
std::string listOf(const std::vector<int>& scans) {
    std::vector<std::string> parts;
    for (const auto row : std::views::chunk_by(scans, [](int scan, int next) { return next == scan + 1; }))
        parts.push_back(row.size() == 1 ? std::to_string(row[0]) : fmt::format("{} to {}", row.front(), row.back()));
    return fmt::to_string(fmt::join(parts, ", "));
}

Fact describeDamage(const std::map<int, Damage>& damaged, const Run& run, bool censored) {
    constexpr std::array reasons{"blank",
                                 "partly blank, or noise",
                                 "brighter or darker than its neighbours",
                                 "unlike its neighbours, from a spike or a jerk",
                                 "could not be realigned",
                                 "flagged as not steady"};
    constexpr double graveShare = 0.2;
    std::map<Damage, std::vector<int>> scans;
    for (const auto& [scan, damage] : damaged) scans[damage].push_back(scan);
    std::vector<std::string> parts;
    for (const auto& [damage, own] : scans)
        parts.push_back(fmt::format("scan {}: {}", listOf(own), reasons.at(std::to_underlying(damage))));
    const bool areMany = static_cast<double>(damaged.size()) > graveShare * static_cast<double>(run.scans());
    return {.name = censored ? "Damaged scans are censored" : "Damaged scans are kept",
            .value = fmt::to_string(fmt::join(parts, "; ")),
            .source = fmt::format("{} of {} in {}", damaged.size(), run.scans(), run.name()),
            .warning = true,
            .link = censored ? "#quality" : "bad-scans",
            .urgency = areMany || !censored ? Urgency::Grave : Urgency::Look};
}

} // namespace

std::vector<int> ScanSelection::censored() const {
    std::vector<int> rows;
    for (int row = 0; row < span(); ++row) {
        if (!std::ranges::binary_search(kept, first() + row)) rows.push_back(row);
    }
    return rows;
}

ScanTimes ScanSelection::times(const RunTiming& timing) const {
    ScanTimes times{.firstSeconds = timing.startOf(first()) + timing.referenceSeconds, .trSeconds = timing.trSeconds};
    for (Index row = 0; row < span() && !timing.unevenStarts.empty(); ++row)
        times.uneven.push_back(timing.startOf(first() + row) - timing.startOf(first()));
    return times;
}

ParameterTable SelectScans::table() {
    return {
        {.name = "drop",
         .label = "Drop scans",
         .field = fieldOf(&SelectScans::drop),
         .section = Section::Preprocess,
         .unit = "N",
         .help = "Leading scans to leave out. Unset: those brighter than the rest, or flagged by fMRIPrep. Onsets stay "
                 "on the file's clock.",
         .range = {0, 100000}},
        {.name = "bad-scans",
         .label = "Bad scans",
         .field = choiceOf(&SelectScans::censorsDamage, {{"auto", std::nullopt}, {"censor", true}, {"keep", false}}),
         .section = Section::Preprocess,
         .help = "What becomes of scans that are blank, spiked or cannot be realigned. auto censors them, unless "
                 "--design gives the model whole."},
        {.name = "censor-fd",
         .label = "Censor above",
         .field = fieldOf(&SelectScans::censorAboveMm),
         .section = Section::Model,
         .unit = "mm",
         .help = "Leaves out scans whose framewise displacement is larger.",
         .range = {0.01, 100, 0.1}}};
}

ScanSelection SelectScans::select(const Run& run, const ScanSurvey& survey, std::span<const Alignment> alignments,
                                  const RunConfounds& confounds, Facts& facts) const {
    const Vector& displacement = confounds.displacement;
    if (censorAboveMm && displacement.size() == 0) {
        throw InputError("--censor-fd needs the head's motion: realign, or give --confounds a file that says which "
                         "columns it is in (fMRIPrep's table, rp_*.txt or *.par)",
                         "censor-fd");
    }
    const bool censors = censorsDamage.value_or(true);
    const int flagged = leadingFlags(confounds);
    const int unsteady = std::max(survey.unsteady, censors ? flagged : 0);
    ScanSelection selection{.scans = run.scans(), .dropped = keepsAll ? 0 : drop.value_or(unsteady)};
    // Whoever sets the number of leading scans has decided about those that are not steady.
    const auto damaged = damageOf(survey, alignments, confounds, drop ? std::max(*drop, flagged) : selection.dropped);
    if (censors && !keepsAll) selection.damaged = static_cast<int>(damaged.size());
    if (Index{2} * selection.damaged >= run.scans() - selection.dropped && selection.damaged > 0) {
        const Fact fact = describeDamage(damaged, run, true);
        throw InputError(fmt::format("most scans are damaged ({}): {}", fact.source, fact.value), "bad-scans");
    }
    Index moved = 0;
    for (int scan = selection.dropped; scan < run.scans(); ++scan) {
        if (selection.damaged > 0 && damaged.contains(scan)) continue;
        if (censorAboveMm && displacement[scan] > *censorAboveMm) ++moved;
        else selection.kept.push_back(scan);
    }
    if (selection.kept.size() < 2) {
        throw InputError(fmt::format("{}: --drop and --censor-fd leave {} of its {} scans", run.name(),
                                     selection.kept.size(), run.scans()),
                         censorAboveMm ? "censor-fd" : "drop");
    }
    if (!damaged.empty()) facts.push_back(describeDamage(damaged, run, selection.damaged > 0));
    if (keepsAll) return selection;
    const char* why = unsteady > survey.unsteady ? "flagged as not steady" : "brighter than the rest";
    facts.push_back({"Dropped", fmt::format("{} leading scans", selection.dropped), drop ? "--drop" : why});
    if (censorAboveMm) {
        facts.push_back({"Censored", fmt::format("{} of {} scans, for motion", moved, run.scans()), run.name(),
                         5 * moved > run.scans(), "censor-fd"});
    }
    return selection;
}

std::vector<ScanSelection> SelectScans::operator()(StepContext& context, const Inputs& inputs,
                                                   const std::vector<ScanSurvey>& surveys, const Motion& motion,
                                                   const std::vector<RunConfounds>& confounds) const {
    std::vector<ScanSelection> selections;
    for (std::size_t run = 0; run < inputs.runs.size(); ++run) {
        const auto alignments = motion.applied() ? motion.runs[run] : std::span<const Alignment>();
        selections.push_back(select(inputs.runs[run], surveys[run], alignments, confounds[run], context.facts()));
    }
    return selections;
}

} // namespace boldscope
