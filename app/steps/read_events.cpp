#include "app/steps/read_events.hpp"

#include "app/io/event_slips.hpp"
#include "app/io/events.hpp"
#include "app/study/labels.hpp"
#include "compute/core/error.hpp"

#include <map>

namespace boldscope {
namespace {

std::vector<Path> eventFilesOf(StepContext& context, const Inputs& inputs, std::size_t index,
                               const std::vector<std::string>& given) {
    if (!given.empty()) return filesOfRun(inputs, index, given, "events", context.facts());
    auto found = inheritedFiles(context.sources(), inputs.runs[index].files[0], "events.tsv");
    found.resize(std::min<std::size_t>(found.size(), 1));
    return found;
}

/// Returns what a file's events are called if they have no trial type. One of several is named after itself or its
/// folder.
std::string conditionOf(const Path& file, bool alone, bool severalRuns) {
    if (alone && lowered(file.stem()).ends_with("events")) return "task";
    std::string name = BidsName(severalRuns ? withoutLabels(file.stem()) : file.stem().string())
                           .without({"sub", "ses", "run", "events"})
                           .text();
    return name.empty() ? std::filesystem::absolute(file).parent_path().filename().string() : name;
}

RunEvents eventsOfRun(StepContext& context, const ReadEvents& step, const Inputs& inputs, std::size_t index,
                      double runSeconds) {
    RunEvents events;
    Facts& facts = context.facts();
    const bool isEdited = index < step.editedTables.size() && !step.editedTables[index].empty();
    const auto files = isEdited ? std::vector<Path>() : eventFilesOf(context, inputs, index, step.files);
    bool statesUnit = false;
    const auto take = [&](const std::string& source, const std::string& text, const std::string& condition) {
        // The editor writes whichever column named the conditions as trial_type.
        const EventTable table =
            parseEvents(text, composed(condition),
                        {.modulators = step.modulators, .condition = isEdited ? "" : step.conditionColumn});
        statesUnit = statesUnit || table.statesUnit;
        if (table.isFsl && files.size() == 1) requireTrueWeights(table.events);
        if (const Index outside = checkEvents(table.events, runSeconds); outside > 0)
            facts.push_back({"Events", fmt::format("{} fall outside the run", outside), source, true, "events"});
        std::ranges::copy(table.events, std::back_inserter(events.plain));
        std::ranges::copy(table.events, std::back_inserter(events.withModulators));
        std::ranges::copy(table.modulated, std::back_inserter(events.withModulators));
        facts.push_back({"Events", std::to_string(table.events.size()), source});
        for (const std::string& assumption : table.assumptions)
            facts.push_back({"Events", assumption, source, true, "events", Urgency::Note});
    };
    if (isEdited) {
        withSubject("the edited events", [&] { take("edited", step.editedTables[index], "task"); });
        return events;
    }
    std::map<std::string, Path> fileOfCondition;
    for (const Path& file : files) {
        const std::size_t first = events.plain.size();
        withSubject(file, [&] {
            take(file.filename(), readText(context.sources(), file),
                 conditionOf(file, files.size() == 1, inputs.runs.size() > 1));
        });
        for (const Event& event : std::span(events.plain).subspan(first)) {
            if (const Path& earlier = fileOfCondition.emplace(event.condition, file).first->second; earlier != file) {
                refuse("{} and {} would both give '{}' to {}; give all files of one run, and then the next run's",
                       earlier.string(), file.string(), event.condition, inputs.runs[index].name());
            }
        }
    }
    if (!files.empty() && !statesUnit)
        withSubject(files[0], [&] { requireSeconds(events.plain, runSeconds, inputs.runs[index].scans()); });
    return events;
}

void noteEarlyEnd(const std::vector<Event>& events, const std::string& run, double runSeconds, Facts& facts) {
    constexpr double leastShare = 0.55;
    constexpr std::size_t fewestEvents = 4;
    double end = 0;
    for (const Event& event : events) end = std::max(end, event.onsetSeconds + event.durationSeconds);
    if (events.size() < fewestEvents || end > leastShare * runSeconds) return;
    facts.push_back({"The events end early",
                     fmt::format("the last ends at {:.0f} s of {:.0f} s. Are their times in scans, or is the TR wrong?",
                                 end, runSeconds),
                     run, true, "#design", Urgency::Grave});
}

} // namespace

ParameterTable ReadEvents::table() {
    return {
        {.name = "events",
         .label = "Events",
         .field = fieldOf(&ReadEvents::files),
         .section = Section::Model,
         .unit = "FILE",
         .help = "BIDS events, once per run; or FSL three-column files, equally many per run. Unset: the run's own."},
        {.name = "event-table",
         .label = "Edited events",
         .field = fieldOf(&ReadEvents::editedTables),
         .section = Section::Model,
         .unit = "TEXT",
         .help = "The text of an events file, once per run, as the window's editor leaves it. It overrides --events."},
        {.name = "condition-column",
         .label = "Conditions",
         .field = fieldOf(&ReadEvents::conditionColumn),
         .section = Section::Model,
         .unit = "COLUMN",
         .help = "The column of the events that names the conditions. Unset: trial_type."},
        {.name = "modulator",
         .label = "Modulators",
         .field = fieldOf(&ReadEvents::modulators),
         .section = Section::Model,
         .unit = "COLUMN",
         .help = "A column of the events whose centred values give each condition a regressor CONDITION_x_COLUMN."}};
}

std::vector<RunEvents> ReadEvents::operator()(StepContext& context, const Inputs& inputs,
                                              const std::vector<RunTiming>& timings) const {
    std::vector<RunEvents> runs;
    for (std::size_t index = 0; index < inputs.runs.size(); ++index) {
        const double seconds = timings[index].startOf(inputs.runs[index].scans());
        runs.push_back(withParameter("events", [&] { return eventsOfRun(context, *this, inputs, index, seconds); }));
        noteEarlyEnd(runs.back().plain, inputs.runs[index].name(), seconds, context.facts());
    }
    return runs;
}

} // namespace boldscope
