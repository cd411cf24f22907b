#include "app/steps/select_scans.hpp"

#include "compute/core/error.hpp"

namespace boldscope {

std::vector<int> ScanSelection::censored() const {
    std::vector<int> rows;
    for (int row = 0; row < span(); ++row) {
        if (!std::ranges::binary_search(kept, first() + row)) rows.push_back(row);
    }
    return rows;
}

ParameterTable SelectScans::table() {
    return {
        {.name = "drop",
         .label = "Drop scans",
         .field = fieldOf(&SelectScans::drop),
         .section = Section::Preprocess,
         .unit = "N",
         .help = "Leading scans to leave out. Unset: those brighter than the rest. Onsets stay on the file's clock.",
         .range = {0, 100000}},
        {.name = "censor-fd",
         .label = "Censor above",
         .field = fieldOf(&SelectScans::censorAboveMm),
         .section = Section::Model,
         .unit = "mm",
         .help = "Leaves out scans whose framewise displacement is larger.",
         .range = {0.01, 100, 0.1}}};
}

std::vector<ScanSelection> SelectScans::operator()(StepContext& context, const Inputs& inputs,
                                                   const std::vector<ScanSurvey>& surveys,
                                                   const std::vector<RunConfounds>& confounds) const {
    std::vector<ScanSelection> selections;
    for (std::size_t index = 0; index < inputs.runs.size(); ++index) {
        const Run& run = inputs.runs[index];
        const Vector& displacement = confounds[index].displacement;
        if (censorAboveMm && displacement.size() == 0) {
            throw InputError("--censor-fd needs the head's motion: realign, or give --confounds a file that says which "
                             "columns it is in (fMRIPrep's table, rp_*.txt or *.par)",
                             "censor-fd");
        }
        ScanSelection& selection = selections.emplace_back(
            ScanSelection{.scans = run.scans(), .dropped = keepsAll ? 0 : drop.value_or(surveys[index].unsteady)});
        for (int scan = selection.dropped; scan < run.scans(); ++scan) {
            if (!censorAboveMm || displacement[scan] <= *censorAboveMm) selection.kept.push_back(scan);
        }
        if (selection.kept.size() < 2) {
            throw InputError(fmt::format("{}: --drop and --censor-fd leave {} of its {} scans", run.name(),
                                         selection.kept.size(), run.scans()),
                             censorAboveMm ? "censor-fd" : "drop");
        }
        if (keepsAll) continue;
        context.facts().push_back({"Dropped", fmt::format("{} leading scans", selection.dropped),
                                   drop ? "--drop" : "brighter than the rest"});
        const Index censored = run.scans() - selection.dropped - std::ssize(selection.kept);
        if (censorAboveMm) context.facts().push_back({"Censored", fmt::format("{} scans", censored), run.name()});
    }
    return selections;
}

} // namespace boldscope
