#include "app/io/events.hpp"

#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

int findAny(const Table& table, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        for (const char* unit : {"", " (s)", " [s]"}) {
            if (const int column = table.find(std::string(name) + unit); column >= 0) return column;
        }
    }
    return -1;
}

void addModulator(const Table& table, const std::vector<Index>& rows, const std::string& name, EventTable& result) {
    const int column = table.find(name);
    if (column < 0)
        throw InputError(
            fmt::format("has no column '{}' to modulate by; it has {}", name, fmt::join(table.header, ", ")),
            "modulator");
    std::map<std::string, std::vector<Event>> conditions;
    Index missing = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (table.missing(rows[i], column)) {
            ++missing;
            continue;
        }
        Event event = result.events[i];
        event.amplitude = table.number(rows[i], column);
        event.condition += "_x_" + name;
        conditions[event.condition].push_back(event);
    }
    if (missing > 0)
        result.assumptions.push_back(
            fmt::format("{} of {} events have no {}, and are not modulated by it", missing, rows.size(), name));
    for (auto& [condition, events] : conditions) {
        const auto [least, most] = std::ranges::minmax(events, {}, &Event::amplitude);
        if (least.amplitude == most.amplitude) {
            result.assumptions.push_back(fmt::format("{} does not vary, and is left out", condition));
            continue;
        }
        double mean = 0;
        for (const Event& event : events) mean += event.amplitude / static_cast<double>(events.size());
        for (Event& event : events) {
            event.amplitude -= mean;
            result.modulated.push_back(event);
        }
    }
}

} // namespace

EventTable parseEvents(const std::string& text, const std::string& defaultCondition,
                       const std::vector<std::string>& modulators) {
    if (trimmed(text).empty()) return {}; // a condition that this run lacks
    Table table = parseTable(text);
    const bool threeColumns = table.header.empty() && table.width() == 3;
    if (threeColumns) table.header = {"onset", "duration", "modulation"};
    const int onset = findAny(table, {"onset"});
    const int duration = findAny(table, {"duration"});
    const int type = findAny(table, {"trial_type", "trialtype", "condition"});
    const int amplitude = table.find("modulation");
    if (onset < 0 || duration < 0) {
        refuse("needs a header with onset and duration, or FSL's three columns; it has {}",
               table.header.empty() ? fmt::format("{} columns and no header", table.width())
                                    : fmt::format("{}", fmt::join(table.header, ", ")));
    }
    EventTable result;
    std::vector<Index> rows;
    bool anyTyped = false;
    for (Index row = 0; row < table.size() && type >= 0; ++row) anyTyped = anyTyped || !table.missing(row, type);
    Index skipped = 0;
    Index undated = 0;
    for (Index row = 0; row < table.size(); ++row) {
        if (table.missing(row, onset) || (anyTyped && table.missing(row, type))) {
            ++skipped;
            continue;
        }
        undated += table.missing(row, duration) ? 1 : 0;
        const Event event{anyTyped ? table.rows[row][type] : defaultCondition, table.number(row, onset),
                          table.missing(row, duration) ? 0 : table.number(row, duration),
                          amplitude < 0 ? 1 : table.number(row, amplitude)};
        if (event.durationSeconds < 0)
            refuse("line {}: the duration is {}, which is negative", table.lines[row], event.durationSeconds);
        if (threeColumns && event.amplitude == 0) continue; // FSL's way to say that a condition is empty
        result.events.push_back(event);
        rows.push_back(row);
    }
    if (skipped > 0)
        result.assumptions.push_back(fmt::format("{} rows without an onset or a trial type are left out", skipped));
    if (undated > 0)
        result.assumptions.push_back(fmt::format("{} events without a duration count as impulses", undated));
    if (!anyTyped && !threeColumns)
        result.assumptions.push_back(fmt::format("there is no trial_type, so all events are '{}'", defaultCondition));
    for (const std::string& name : modulators) addModulator(table, rows, name, result);
    return result;
}

std::string formatEvents(const std::vector<Event>& events) {
    std::vector<std::vector<std::string>> rows{{"onset", "duration", "trial_type", "modulation"}};
    for (const Event& event : events) {
        rows.push_back({fmt::to_string(event.onsetSeconds), fmt::to_string(event.durationSeconds), event.condition,
                        fmt::to_string(event.amplitude)});
    }
    return formatTable(rows);
}

Index checkEvents(const std::vector<Event>& events, double runSeconds) {
    std::map<std::string, std::string> spellings;
    Index outside = 0;
    double latest = 0;
    for (const Event& event : events) {
        outside += event.onsetSeconds >= runSeconds || event.onsetSeconds + event.durationSeconds < -30 ? 1 : 0;
        latest = std::max(latest, event.onsetSeconds);
        const std::string bare = lowered(event.condition.substr(0, event.condition.find_last_not_of(".,;:") + 1));
        const std::string& first = spellings.emplace(bare, event.condition).first->second;
        if (first != event.condition) {
            refuse("conditions '{}' and '{}' differ only in case or punctuation; spell them alike, or name them apart",
                   first, event.condition);
        }
    }
    if (2 * outside < std::ssize(events) || outside == 0) {
        const bool endless = std::ranges::any_of(
            events, [=](const Event& event) { return event.durationSeconds > 1.5 * runSeconds + 60; });
        if (endless)
            refuse("an event lasts far longer than the run's {:.4g} s; durations must be seconds, not milliseconds",
                   runSeconds);
        return outside;
    }
    refuse("{} of {} onsets fall outside the run, which lasts {:.4g} s (the last is {:.7g}); {}", outside,
           events.size(), runSeconds, latest,
           latest > 20 * runSeconds ? "they look like milliseconds, and must be seconds"
                                    : "the file may be another run's, or the TR may be wrong");
}

std::vector<Event> blockEvents(const std::string& condition, double startSeconds, double onSeconds, double offSeconds,
                               double runSeconds) {
    std::vector<Event> events;
    for (int block = 0; startSeconds + block * (onSeconds + offSeconds) < runSeconds; ++block) {
        events.push_back({condition, startSeconds + block * (onSeconds + offSeconds), onSeconds});
    }
    return events;
}

} // namespace boldscope
