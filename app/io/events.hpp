#pragma once

#include "app/io/table.hpp"
#include "compute/glm/design.hpp"

namespace boldscope {

struct EventTable {
    std::vector<Event> events;
    /// The parametric modulators, as further conditions named CONDITION_x_COLUMN.
    std::vector<Event> modulated;
    std::vector<std::string> assumptions;
};

/// BIDS events, or FSL's three columns. Events without a trial type get `defaultCondition`.
/// Each of `modulators` is a column, which is centred within each condition where it varies.
EventTable parseEvents(const std::string& text, const std::string& defaultCondition,
                       const std::vector<std::string>& modulators = {});
std::string formatEvents(const std::vector<Event>& events);

/// Refuses events that mostly miss a run of this length, or conditions that are spelt almost alike. Returns how many
/// miss.
Index checkEvents(const std::vector<Event>& events, double runSeconds);

/// Blocks that repeat to the end of the run.
std::vector<Event> blockEvents(const std::string& condition, double startSeconds, double onSeconds, double offSeconds,
                               double runSeconds);

} // namespace boldscope
