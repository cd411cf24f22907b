#include "app/steps/design_runs.hpp"

#include "app/io/design_file.hpp"
#include "compute/core/error.hpp"

#include <map>
#include <set>

namespace boldscope {
namespace {

constexpr double featDefaultCutoffSeconds = 100;
/// FEAT subtracts a running line under a Gaussian whose σ is half its cut-off. That passes 99% of a cycle as long as
/// the cut-off, and half of one this many times as long, which is π / √(2 ln 2).
constexpr double featHalfPassPeriods = 2.668;
constexpr Index mostColumns = 2000;

/// All that is known of one run before it has a design.
struct RunToDesign {
    std::string name;
    const RunTiming& timing;
    const ScanSelection& selection;
    const RunConfounds& confounds;
};

void addConfounds(Design& design, const RunToDesign& run) {
    const Design& regressors = run.confounds.regressors;
    for (int column = 0; column < regressors.matrix.cols(); ++column) {
        // The indicator of a scan that is left out anyway would be empty.
        if (regressors.matrix(run.selection.kept, column).isZero(0)) continue;
        design.add(regressors.names[column], Role::Confound,
                   regressors.matrix.col(column).segment(run.selection.first(), run.selection.span()));
    }
}

Design designFromEvents(const DesignRuns& step, const RunToDesign& run, const std::vector<Event>& events,
                        Facts& facts) {
    const Index scans = run.selection.span();
    std::set<std::string> conditions;
    for (const Event& event : events) conditions.insert(event.condition);
    if (std::ssize(conditions) >= std::min(scans, mostColumns)) {
        throw InputError(fmt::format("{}: {} conditions are too many for {} scans (the limit is {})", run.name,
                                     conditions.size(), scans, mostColumns),
                         "events");
    }
    const double cutoff = step.cutoffSeconds();
    if (cutoff > 0 && cutoff <= 2 * run.timing.trSeconds) {
        throw InputError(
            fmt::format("--high-pass {} would remove everything; it is a period in seconds, such as 128", cutoff),
            "high-pass");
    }
    Design design(scans);
    addConditions(design, events, {.hrf = step.hrf, .delaySeconds = step.hrfDelaySeconds, .firBins = step.firBins},
                  run.selection.times(run.timing));
    addConfounds(design, run);
    addDrift(design, run.selection.times(run.timing), cutoff);
    facts.push_back({"High-pass", fmt::format("{} s", cutoff), step.highPassSeconds ? "--high-pass" : "the default"});
    return design;
}

DesignFile designFromFile(StepContext& context, const DesignRuns& step, const RunToDesign& run, const Path& path) {
    DesignFile file = readDesignFile(context.sources(), path);
    Design& design = file.design;
    Facts& facts = context.facts();
    const ScanSelection& selection = run.selection;
    const Index rows = design.matrix.rows();
    if (rows != selection.scans && rows != selection.scans - selection.dropped && rows != selection.span()) {
        refuse("{}: has {} rows for a run of {} scans; if it leaves out leading scans, say so with --drop",
               path.string(), rows, selection.scans);
    }
    if (rows != selection.span())
        design.matrix = design.matrix.middleRows(selection.first() - (selection.scans - rows), selection.span()).eval();
    facts.push_back({"Design", fmt::format("{} columns, as given", design.names.size()), path.filename()});
    if (run.confounds.chosen) addConfounds(design, run);
    if (file.fromFeat) {
        // FEAT filtered its regressors, so the data's drift must be modelled too.
        const double cutoff = step.highPassSeconds.value_or(file.featCutoffSeconds.value_or(featDefaultCutoffSeconds));
        addDrift(design, run.selection.times(run.timing), featHalfPassPeriods * cutoff);
        const char* source = file.featCutoffSeconds ? "design.fsf" : "FEAT's default";
        facts.push_back({"High-pass",
                         fmt::format("FEAT's {} s, as cosines to {:.0f} s", cutoff, featHalfPassPeriods * cutoff),
                         step.highPassSeconds ? "--high-pass" : source});
    }
    if (step.hrf != Hrf() || (step.highPassSeconds && !file.fromFeat))
        facts.push_back({"Not used", "--hrf and --high-pass", "--design is complete", true, "design", Urgency::Note});
    return file;
}

/// Returns a contrast of each condition against baseline. Under FIR, that is an F test over its bins.
std::vector<Contrast> conditionContrasts(const std::vector<Design>& designs, HrfShape shape) {
    std::map<std::string, std::set<std::string>> conditions;
    for (const Design& design : designs) {
        for (int column = 0; column < design.matrix.cols(); ++column) {
            const std::string& name = design.names[column];
            if (design.matrix.col(column).isZero(0)) continue;
            if (design.roles[column] == Role::Task) conditions[name].insert(name);
            if (design.roles[column] == Role::Shape && shape == HrfShape::Fir)
                conditions[name.substr(0, name.rfind("_delay_"))].insert(name);
        }
    }
    std::vector<Contrast> contrasts;
    for (const auto& [name, columns] : conditions) {
        contrasts.push_back({.name = name,
                             .isF = columns.size() > 1,
                             .columns = {columns.begin(), columns.end()},
                             .rows = Matrix::Identity(std::ssize(columns), std::ssize(columns))});
    }
    return contrasts;
}

} // namespace

ParameterTable DesignRuns::table() {
    using enum HrfShape;
    return {
        {.name = "hrf",
         .label = "HRF",
         .field = choiceOf(&DesignRuns::hrf,
                           {{"spm", {.shape = Spm}},
                            {"spm+derivative", {.shape = Spm, .derivative = true}},
                            {"spm+derivative+dispersion", {.shape = Spm, .derivative = true, .dispersion = true}},
                            {"glover", {.shape = Glover}},
                            {"glover+derivative", {.shape = Glover, .derivative = true}},
                            {"glover+derivative+dispersion", {.shape = Glover, .derivative = true, .dispersion = true}},
                            {"fir", {.shape = Fir}},
                            {"boxcar", {.shape = Boxcar}}}),
         .section = Section::Model,
         .help = "The haemodynamic response that events are convolved with."},
        {.name = "hrf-delay",
         .label = "HRF delay",
         .field = fieldOf(&DesignRuns::hrfDelaySeconds),
         .section = Section::Model,
         .unit = "s",
         .help = "Shifts the response later, or earlier if negative.",
         .range = {-6, 6, 0.1}},
        {.name = "fir-bins",
         .label = "FIR bins",
         .field = fieldOf(&DesignRuns::firBins),
         .section = Section::Model,
         .unit = "N",
         .help = "Scans that the FIR model follows each event for.",
         .range = {1, 128}},
        {.name = "high-pass",
         .label = "High-pass",
         .field = fieldOf(&DesignRuns::highPassSeconds),
         .section = Section::Model,
         .unit = "s",
         .help =
             "Cosines with longer periods are modelled as drift; 0 for none. Unset: 128, or FEAT's for its design.mat.",
         .range = {0, 100000, 16}}};
}

Designs DesignRuns::operator()(StepContext& context, const Inputs& inputs, const std::vector<RunTiming>& timings,
                               const std::vector<ScanSelection>& selections, const std::vector<RunConfounds>& confounds,
                               const std::vector<RunEvents>* events, const GivenDesigns& given) const {
    if (given.files.size() > 1 && given.files.size() != inputs.runs.size())
        throw InputError(fmt::format("--design was given {} times for {} runs", given.files.size(), inputs.runs.size()),
                         "design");
    Designs designs;
    for (std::size_t index = 0; index < inputs.runs.size(); ++index) {
        const RunToDesign run{.name = inputs.runs[index].name(),
                              .timing = timings[index],
                              .selection = selections[index],
                              .confounds = confounds[index]};
        Design& design = designs.runs.emplace_back();
        if (events != nullptr) {
            design = designFromEvents(*this, run, (*events)[index].withModulators, context.facts());
            designs.events.push_back((*events)[index].plain);
        } else {
            const Path path = given.files[index % given.files.size()];
            const DesignFile file = withParameter("design", [&] { return designFromFile(context, *this, run, path); });
            design = file.design;
            designs.defaultContrasts = file.contrasts;
        }
        addConstant(design);
        design.censored = run.selection.censored();
    }
    if (designs.defaultContrasts.empty()) designs.defaultContrasts = conditionContrasts(designs.runs, hrf.shape);
    return designs;
}

} // namespace boldscope
