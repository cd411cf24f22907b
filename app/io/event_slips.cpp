#include "app/io/event_slips.hpp"

#include "compute/core/error.hpp"

#include <map>
#include <ranges>
#include <set>

namespace boldscope {
namespace {

void requireDistinctSpellings(const std::vector<Event>& events) {
    constexpr const char* punctuation = ".,;:\"'";
    std::map<std::string, std::string> spellings;
    for (const Event& event : events) {
        std::string bare = lowered(event.condition.substr(0, event.condition.find_last_not_of(punctuation) + 1));
        bare.erase(0, bare.find_first_not_of(punctuation));
        const std::string& first = spellings.emplace(bare, event.condition).first->second;
        if (first != event.condition) {
            refuse("conditions '{}' and '{}' differ only in case or punctuation; spell them alike, or name them apart",
                   first, event.condition);
        }
    }
}

/// Returns the median time from one onset to the next, or infinity if there are too few to tell.
double usualGap(const std::vector<Event>& events) {
    const auto onsets = events | std::views::transform(&Event::onsetSeconds) | std::ranges::to<std::set>();
    std::vector<double> gaps;
    for (const auto& [earlier, later] : std::views::pairwise(onsets)) gaps.push_back(later - earlier);
    return gaps.size() < 2 ? std::numeric_limits<double>::infinity() : quantile(gaps, 0.5);
}

double usualDuration(const std::vector<Event>& events) {
    return quantile(events | std::views::transform(&Event::durationSeconds) | std::ranges::to<std::vector>(), 0.5);
}

/// A condition does not start again and again while it lasts, and a long block does not cover a dozen other events.
void requirePlausibleDurations(const std::vector<Event>& events, double runSeconds) {
    constexpr double briefSeconds = 15;
    const auto endsAfterOnset = [](const Event& event) { return event.durationSeconds > event.onsetSeconds; };
    const double duration = usualDuration(events);
    if (duration > 1.5 * usualGap(events) && duration > briefSeconds && std::ranges::all_of(events, endsAfterOnset) &&
        std::ranges::max(events, {}, &Event::durationSeconds).durationSeconds > duration &&
        std::ranges::max(events, {}, &Event::onsetSeconds).onsetSeconds > duration)
        refuse("every duration is larger than its onset, so they look like the times at which the events end");
    if (std::ranges::any_of(events, [=](const Event& event) { return event.durationSeconds > 1.5 * runSeconds + 60; }))
        refuse("an event lasts far longer than the run's {:.4g} s; durations must be seconds, not milliseconds",
               runSeconds);
    const auto require = [&](const std::vector<Event>& some, double mostGaps) {
        if (usualDuration(some) <= std::max(briefSeconds, mostGaps * usualGap(some))) return;
        refuse("events come every {:.3g} s but have a duration of {:.6g}, so they would lie on top of each other; "
               "durations must be seconds, not milliseconds, and follow the onsets",
               usualGap(some), usualDuration(some));
    };
    require(events, 10);
    std::map<std::string, std::vector<Event>> conditions;
    for (const Event& event : events) conditions[event.condition].push_back(event);
    for (const auto& own : std::views::values(conditions)) require(own, 1.2);
}

} // namespace

void requireNoAfniTimes(const Table& table) {
    constexpr double mostPlainWeight = 10;
    bool marked = false;
    bool ascends = table.size() > 0;
    for (Index row = 0; row < table.size(); ++row) {
        double last = -std::numeric_limits<double>::infinity();
        for (Index column = 0; column < table.width(); ++column) {
            const std::string& cell = table.rows[row][column];
            marked =
                marked || (cell.find_first_of("*:") != std::string::npos && cell.find_first_of("*0123456789") == 0);
            if (table.missing(row, column)) continue;
            const auto onset = table.tryNumber(row, column);
            ascends = ascends && onset && *onset > std::exchange(last, *onset);
        }
        ascends = ascends && last > mostPlainWeight && table.width() >= 3;
    }
    if (!ascends && !marked) return;
    refuse("looks like an AFNI timing file, with a row of onsets for each run; give each run a table with the header "
           "onset, duration and trial_type (for FSL's columns: onset, duration and modulation)");
}

void requireTrueWeights(const std::vector<Event>& events) {
    constexpr std::size_t mostCodes = 20;
    const auto weights = events | std::views::transform(&Event::amplitude) | std::ranges::to<std::set>();
    const auto isCode = [](double weight) { return weight > 0 && weight == std::floor(weight); };
    if (weights.size() == 1 && *weights.begin() > 1 && events.size() > 1)
        refuse(
            "its third column is always {}, which looks like durations and not like FSL's weights; add a header that "
            "names onset, duration and trial_type or modulation",
            *weights.begin());
    if (weights.size() < 2 || weights.size() > mostCodes || !std::ranges::all_of(weights, isCode)) return;
    refuse("its third column could be FSL's weights or the numbers of conditions; add the header onset, duration and "
           "either modulation or trial_type");
}

Index checkEvents(const std::vector<Event>& events, double runSeconds) {
    requireDistinctSpellings(events);
    const Index outside = std::ranges::count_if(events, [=](const Event& event) {
        return event.onsetSeconds >= runSeconds || event.onsetSeconds + event.durationSeconds < -30;
    });
    if (outside > 0 && 2 * outside >= std::ssize(events)) {
        const double latest = std::ranges::max(events, {}, &Event::onsetSeconds).onsetSeconds;
        refuse("{} of {} onsets fall outside the run, which lasts {:.4g} s (the last is {:.7g}); {}", outside,
               events.size(), runSeconds, latest,
               latest > 20 * runSeconds ? "they look like milliseconds, and must be seconds"
                                        : "the file may be another run's, or the TR may be wrong");
    }
    requirePlausibleDurations(events, runSeconds);
    return outside;
}

void requireSeconds(const std::vector<Event>& events, double runSeconds, Index scans) {
    constexpr double crowdedShare = 1.0 / 50;
    constexpr std::size_t fewestToTell = 4;
    if (events.empty()) return;
    const auto [first, last] = std::ranges::minmax(events, {}, &Event::onsetSeconds);
    const auto count = static_cast<double>(scans);
    const auto isWhole = [](const Event& event) { return event.onsetSeconds == std::floor(event.onsetSeconds); };
    if (events.size() >= fewestToTell && runSeconds >= 1.5 * count && std::ranges::all_of(events, isWhole) &&
        last.onsetSeconds <= count && last.onsetSeconds + last.durationSeconds > 0.8 * count) {
        refuse("the onsets are whole numbers up to {} in a run of {} scans and {:.4g} s, so they look like scans; give "
               "seconds, or if they are, name the column 'onset (s)'",
               last.onsetSeconds, scans, runSeconds);
    }
    if (first.onsetSeconds < 0 || first.onsetSeconds == last.onsetSeconds ||
        last.onsetSeconds > crowdedShare * runSeconds)
        return;
    refuse("all {} events start within the first {:.3g} s of a run of {:.4g} s; onsets must be seconds, not minutes or "
           "the numbers of trials",
           events.size(), last.onsetSeconds, runSeconds);
}

} // namespace boldscope
