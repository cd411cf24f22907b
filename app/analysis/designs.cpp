#include "app/analysis/designs.hpp"

#include "app/analysis/contrast_parser.hpp"
#include "app/io/design_file.hpp"
#include "app/io/events.hpp"
#include "app/io/labels.hpp"
#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numbers>
#include <set>

namespace boldscope {
namespace {

constexpr double featDefaultCutoffSeconds = 100;
constexpr Index mostColumns = 2000;

std::vector<Path> eventFilesOf(const Loaded& loaded, std::size_t index, const Settings& settings, Facts& facts) {
    if (!settings.events.empty()) return filesOfRun(loaded, index, settings.events, "events", facts);
    auto found = inheritedFiles(loaded.runs[index].files[0], "events.tsv");
    found.resize(std::min<std::size_t>(found.size(), 1));
    return found;
}

/// What a file's events are called if they have no trial type. One of several is named after itself, or its folder.
std::string conditionOf(const Path& file, bool alone, bool severalRuns) {
    if (alone && lowered(file.stem()).ends_with("events")) return "task";
    std::string name = BidsName(severalRuns ? withoutLabels(file.stem()) : file.stem().string())
                           .without({"sub", "ses", "run", "events"})
                           .text();
    return name.empty() ? std::filesystem::absolute(file).parent_path().filename().string() : name;
}

/// The events with their modulators.
std::vector<Event> readRunEvents(const Loaded& loaded, std::size_t index, const ScanPlan& plan,
                                 const Settings& settings, Designs& designs) {
    std::vector<Event> all;
    auto& plain = designs.events.emplace_back();
    const auto take = [&](const std::string& source, const std::string& text, const std::string& condition) {
        const EventTable table = parseEvents(text, composed(condition), settings.modulators);
        if (const Index outside = checkEvents(table.events, static_cast<double>(plan.scans()) * plan.trSeconds);
            outside > 0) {
            designs.facts.push_back({"Events", fmt::format("{} fall outside the run", outside), source, true});
        }
        plain.insert(plain.end(), table.events.begin(), table.events.end());
        for (const auto* events : {&table.events, &table.modulated})
            all.insert(all.end(), events->begin(), events->end());
        designs.facts.push_back({"Events", std::to_string(table.events.size()), source});
        for (const std::string& assumption : table.assumptions)
            designs.facts.push_back({"Events", assumption, source, true});
    };
    if (index < settings.eventTables.size() && !settings.eventTables[index].empty()) {
        about("the edited events", [&] { take("edited", settings.eventTables[index], "task"); });
        return all;
    }
    const auto files = eventFilesOf(loaded, index, settings, designs.facts);
    std::map<std::string, Path> sources;
    for (const Path& file : files) {
        const std::size_t first = plain.size();
        about(file, [&] {
            take(file.filename(), readText(file), conditionOf(file, files.size() == 1, loaded.runs.size() > 1));
        });
        designs.files.push_back(file);
        for (const Event& event : std::span(plain).subspan(first)) {
            if (const Path& earlier = sources.emplace(event.condition, file).first->second; earlier != file) {
                refuse("{} and {} would both give '{}' to {}; give all files of one run, and then the next run's",
                       earlier.string(), file.string(), event.condition, loaded.runs[index].name());
            }
        }
    }
    return all;
}

void addConfounds(Design& design, const ScanPlan& plan) {
    for (int column = 0; column < plan.confounds.matrix.cols(); ++column) {
        design.add(plan.confounds.names[column], Role::Confound,
                   plan.confounds.matrix.col(column).segment(plan.first(), plan.span()));
    }
}

Design givenDesign(const Path& path, const ScanPlan& plan, const Settings& settings, Designs& designs) {
    DesignFile file = readDesignFile(path);
    Design& design = file.design;
    const Index rows = design.matrix.rows();
    if (rows != plan.scans() && rows != plan.scans() - plan.dropped && rows != plan.span()) {
        refuse("{}: has {} rows for a run of {} scans; if it leaves out leading scans, say so with --drop",
               path.string(), rows, plan.scans());
    }
    if (rows != plan.span())
        design.matrix = design.matrix.middleRows(plan.first() - (plan.scans() - rows), plan.span()).eval();
    designs.files.push_back(path);
    designs.facts.push_back({"Design", fmt::format("{} columns, as given", design.names.size()), path.filename()});
    designs.defaultContrasts = file.contrasts;
    if (!settings.confounds.empty() || !settings.confoundColumns.empty()) addConfounds(design, plan);
    if (file.fromFeat) {
        // FEAT filtered its regressors, so the data's drift must be modelled too.
        const double cutoff = settings.highPass.value_or(file.featCutoffSeconds.value_or(featDefaultCutoffSeconds));
        addDrift(design, plan.trSeconds, cutoff);
        const char* source = file.featCutoffSeconds ? "design.fsf" : "FEAT's default";
        designs.facts.push_back({"High-pass", fmt::format("{} s", cutoff), settings.highPass ? "--high-pass" : source});
    }
    if (!settings.events.empty() || settings.hrf != Settings().hrf || (settings.highPass && !file.fromFeat)) {
        designs.facts.push_back({"Not used", "--events, --hrf and --high-pass", "--design is complete", true});
    }
    return design;
}

/// Each condition against baseline; under FIR, an F test over its bins.
std::vector<Contrast> conditionContrasts(const Designs& designs, const Settings& settings) {
    std::map<std::string, std::set<std::string>> conditions;
    for (const Design& design : designs.runs) {
        for (int column = 0; column < design.matrix.cols(); ++column) {
            const std::string& name = design.names[column];
            if (design.matrix.col(column).isZero(0)) continue;
            if (design.roles[column] == Role::Task) conditions[name].insert(name);
            if (design.roles[column] == Role::Shape && settings.hrf == "fir")
                conditions[name.substr(0, name.rfind("_delay_"))].insert(name);
        }
    }
    std::vector<Contrast> contrasts;
    for (const auto& [name, columns] : conditions) {
        contrasts.push_back({name,
                             columns.size() > 1,
                             {columns.begin(), columns.end()},
                             Matrix::Identity(std::ssize(columns), std::ssize(columns))});
    }
    return contrasts;
}

/// Nobody asked for these, so one that cannot be estimated is only noted, as long as another can.
std::vector<Contrast> estimableDefaults(const Designs& designs, Facts& facts) {
    if (std::ranges::all_of(designs.runs, [](const Design& design) { return basisOf(design).dependent.empty(); }))
        return designs.defaultContrasts;
    std::vector<Contrast> estimable;
    for (const Contrast& contrast : designs.defaultContrasts) {
        try {
            modelOf(designs.runs, {contrast});
            estimable.push_back(contrast);
        } catch (const InputError& error) {
            facts.push_back({"Left out", error.what(), "a default contrast", true});
        }
    }
    return estimable.empty() ? designs.defaultContrasts : estimable;
}

} // namespace

std::vector<std::string> Designs::columnNames() const {
    std::vector<std::string> names;
    std::set<std::string> seen;
    for (const Design& design : runs) {
        std::ranges::copy_if(design.names, std::back_inserter(names),
                             [&](const std::string& name) { return seen.insert(name).second; });
    }
    return names;
}

Designs designRuns(const Loaded& loaded, const ScanPlans& plans, const Settings& settings, std::optional<Probe> probe) {
    if (settings.designs.size() > 1 && settings.designs.size() != loaded.runs.size()) {
        throw InputError(
            fmt::format("--design was given {} times for {} runs", settings.designs.size(), loaded.runs.size()),
            "design");
    }
    Designs designs;
    for (std::size_t index = 0; index < loaded.runs.size(); ++index) {
        const ScanPlan& plan = plans.runs[index];
        Design design(plan.span());
        if (settings.designs.empty()) {
            const auto events =
                concerning("events", [&] { return readRunEvents(loaded, index, plan, settings, designs); });
            std::set<std::string> conditions;
            for (const Event& event : events) conditions.insert(event.condition);
            if (std::ssize(conditions) >= std::min(plan.span(), mostColumns)) {
                throw InputError(fmt::format("{}: {} conditions are too many for {} scans (the limit is {})",
                                             loaded.runs[index].name(), conditions.size(), plan.span(), mostColumns),
                                 "events");
            }
            if (settings.cutoffSeconds() > 0 && settings.cutoffSeconds() <= 2 * plan.trSeconds) {
                throw InputError(
                    fmt::format("--high-pass {} would remove everything; it is a period in seconds, such as 128",
                                settings.cutoffSeconds()),
                    "high-pass");
            }
            addConditions(design, events, {settings.hrf, settings.hrfDelay, settings.firBins}, plan.times());
            addConfounds(design, plan);
            addDrift(design, plan.trSeconds, settings.cutoffSeconds());
            designs.facts.push_back({"High-pass", fmt::format("{} s", settings.cutoffSeconds()),
                                     settings.highPass ? "--high-pass" : "the default"});
        } else {
            design = concerning("design", [&] {
                return givenDesign(settings.designs[index % settings.designs.size()], plan, settings, designs);
            });
        }
        if (probe) {
            // Each run gets its own phase, or whatever the real task leaves unmodelled would add up over runs.
            const double block = probe->blockSeconds;
            const double start =
                std::fmod(probe->startSeconds + 2 * block * std::numbers::phi * static_cast<double>(index), 2 * block);
            addConditions(design,
                          blockEvents(probeName, start - 2 * block, block, block,
                                      static_cast<double>(plan.scans()) * plan.trSeconds),
                          {}, plan.times());
        }
        addConstant(design);
        design.censored = plan.censored();
        designs.runs.push_back(std::move(design));
    }
    if (designs.defaultContrasts.empty()) designs.defaultContrasts = conditionContrasts(designs, settings);
    for (std::size_t index = 0; index < designs.events.size() && !designs.defaultContrasts.empty() && !probe; ++index) {
        if (designs.events[index].empty())
            throw InputError(loaded.runs[index].name() +
                                 ": has no events, though other runs do; give --events once per run",
                             "events");
    }
    return designs;
}

Modelled modelDesigns(const Designs& designs, const Settings& settings) {
    Modelled modelled;
    const auto names = designs.columnNames();
    for (const std::string& text : settings.contrasts) modelled.contrasts.push_back(parseContrast(text, names, false));
    for (const std::string& text : settings.fContrasts) modelled.contrasts.push_back(parseContrast(text, names, true));
    std::set<std::string> seen;
    for (const Contrast& contrast : modelled.contrasts) {
        if (!seen.insert(contrast.name).second)
            throw InputError(fmt::format("two contrasts are named '{}'", contrast.name), "contrast");
    }
    if (modelled.contrasts.empty() && settings.job != Job::Transients)
        modelled.contrasts = estimableDefaults(designs, modelled.facts);
    modelled.model = modelOf(designs.runs, modelled.contrasts);
    double dof = 0;
    for (std::size_t run = 0; run < designs.runs.size(); ++run) {
        const Basis& basis = modelled.model.bases[run];
        dof += basis.dof();
        if (basis.dependent.empty()) continue;
        modelled.facts.push_back({"Dependent columns", fmt::to_string(fmt::join(basis.dependent, ", ")),
                                  fmt::format("other columns of run {} span them", run + 1), true});
    }
    modelled.facts.push_back({"Degrees of freedom", fmt::to_string(dof), "observations less the design's rank"});
    return modelled;
}

} // namespace boldscope
