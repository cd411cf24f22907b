#include "app/io/events.hpp"

#include "app/io/event_slips.hpp"
#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace boldscope {
namespace {

/// A column of times, whose header or row of units may say that they are not seconds.
struct TimeColumn {
    int index = -1;
    std::optional<double> unitSeconds; ///< It is there if the table states a unit.

    TimeColumn(const Table& table, const std::string& name) : index(table.find(name)) {
        std::string unit = index < 0 ? "" : table.units[index];
        for (int column = 0; column < std::ssize(table.header) && index < 0; ++column) {
            const auto words = splitList(lowered(table.header[column]), " _()[]/");
            if (words.size() != 2 || words[0] != name || !secondsPer(words[1])) continue;
            index = column;
            unit = words[1];
        }
        if (!unit.empty() && !secondsPer(unit)) refuse("{} is in '{}', and must be in seconds", name, unit);
        unitSeconds = secondsPer(unit);
    }

    static std::optional<double> secondsPer(const std::string& unit) {
        if (unit == "s" || unit.starts_with("sec")) return 1;
        if (unit == "ms" || unit.starts_with("msec") || unit.starts_with("millisec")) return 1e-3;
        return unit.starts_with("min") ? std::optional(60.0) : std::nullopt;
    }
    double secondsIn(const Table& table, Index row) const { return unitSeconds.value_or(1) * table.number(row, index); }
};

int conditionColumnOf(const Table& table, const std::string& chosen) {
    if (!chosen.empty() && table.find(chosen) < 0) {
        throw InputError(fmt::format("has no column '{}'; it has {}", chosen, fmt::join(table.header, ", ")),
                         "condition-column");
    }
    if (!chosen.empty()) return table.find(chosen);
    for (const char* name : {"trial_type", "trialtype", "condition"}) {
        if (table.find(name) >= 0) return table.find(name);
    }
    return -1;
}

/// Names the columns of a table without a header, if they are FSL's three or the third holds the conditions' names.
void nameThreeColumns(Table& table) {
    requireNoAfniTimes(table);
    if (table.width() != 3) return;
    const bool hasNames = !table.tryNumber(0, 2) && !table.missing(0, 2);
    table.header = {"onset", "duration", hasNames ? "trial_type" : "modulation"};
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

EventTable parseEvents(const std::string& text, const std::string& defaultCondition, const EventColumns& columns) {
    // Two clocks that are rounded apart give a brief event a duration slightly below 0.
    constexpr double roundingSeconds = 0.05;
    if (trimmed(text).empty()) return {}; // This is a condition that the run lacks.
    Table table = parseTable(text);
    const bool hasHeader = !table.header.empty();
    if (!hasHeader) nameThreeColumns(table);
    const TimeColumn onset(table, "onset");
    const TimeColumn duration(table, "duration");
    if (onset.index < 0 || duration.index < 0) {
        if (hasHeader && table.header[0].find_first_of("*0123456789") == 0)
            requireNoAfniTimes({.rows = {table.header}});
        refuse("needs a header with onset and duration, or FSL's three columns; it has {}",
               hasHeader ? fmt::format("{}", fmt::join(table.header, ", "))
                         : fmt::format("{} columns and no header", table.width()));
    }
    const int type = conditionColumnOf(table, columns.condition);
    const int amplitude = table.find("modulation");
    EventTable result{.statesUnit = onset.unitSeconds.has_value(), .isFsl = !hasHeader && type < 0};
    bool anyTyped = false;
    for (Index row = 0; row < table.size() && type >= 0; ++row) anyTyped = anyTyped || !table.missing(row, type);
    std::vector<Index> rows;
    std::set<std::tuple<std::string, double, double, double, std::vector<std::string>>> seen;
    Index skipped = 0;
    Index undated = 0;
    Index repeated = 0;
    for (Index row = 0; row < table.size(); ++row) {
        if (table.missing(row, onset.index) || (anyTyped && table.missing(row, type))) {
            ++skipped;
            continue;
        }
        const bool isDated = !table.missing(row, duration.index);
        const double seconds = isDated ? duration.secondsIn(table, row) : 0;
        if (seconds < -roundingSeconds)
            refuse("line {}: the duration is {}, which is negative", table.lines[row], seconds);
        const Event event{anyTyped ? table.rows[row][type] : defaultCondition, onset.secondsIn(table, row),
                          std::max(seconds, 0.0), amplitude < 0 ? 1 : table.number(row, amplitude)};
        if (result.isFsl && event.amplitude == 0) continue; // This is FSL's way to say that a condition is empty.
        // Other columns may still tell two events at one moment apart.
        const auto rest = anyTyped && columns.modulators.empty() ? std::vector<std::string>() : table.rows[row];
        if (!seen.emplace(event.condition, event.onsetSeconds, seconds, event.amplitude, rest).second) {
            ++repeated;
            continue;
        }
        undated += isDated ? 0 : 1;
        result.events.push_back(event);
        rows.push_back(row);
    }
    const auto assume = [&](Index count, const char* what) {
        if (count > 0) result.assumptions.push_back(fmt::format("{} {}", count, what));
    };
    assume(skipped, "rows without an onset or a trial type are left out");
    assume(undated, "events without a duration count as impulses");
    assume(repeated, "rows repeat earlier ones, and are left out");
    if (!anyTyped && hasHeader) {
        result.assumptions.push_back(fmt::format(
            "there is no trial_type, so all events are '{}'; --condition-column takes another", defaultCondition));
    }
    for (const std::string& name : columns.modulators) addModulator(table, rows, name, result);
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

std::vector<Event> blockEvents(const std::string& condition, double startSeconds, double onSeconds, double offSeconds,
                               double runSeconds) {
    std::vector<Event> events;
    for (int block = 0; startSeconds + block * (onSeconds + offSeconds) < runSeconds; ++block) {
        events.push_back({condition, startSeconds + block * (onSeconds + offSeconds), onSeconds});
    }
    return events;
}

} // namespace boldscope
