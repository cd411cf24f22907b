#pragma once

#include "app/io/table.hpp"
#include "compute/glm/design.hpp"

namespace boldscope {

/// What one file of events holds.
struct EventTable {
    std::vector<Event> events;
    /// These are the parametric modulators, as further conditions named CONDITION_x_COLUMN.
    std::vector<Event> modulated;
    std::vector<std::string> assumptions;
    bool statesUnit = false; ///< If so, its header or a row of units says what the onsets are in.
    bool isFsl = false;      ///< If so, it has three columns of numbers and no header.
};

/// The columns of an events file that the user has chosen.
struct EventColumns {
    std::vector<std::string> modulators; ///< Each is centred within each condition where it varies.
    std::string condition;               ///< If it is empty, trial_type names the conditions.
};

/// Reads BIDS events, or FSL's three columns. Events without a trial type get `defaultCondition`. Throws an InputError
/// if the text is neither.
EventTable parseEvents(const std::string& text, const std::string& defaultCondition, const EventColumns& columns = {});
/// Returns the text of a BIDS events file.
std::string formatEvents(const std::vector<Event>& events);

/// Blocks that repeat to the end of the run.
std::vector<Event> blockEvents(const std::string& condition, double startSeconds, double onSeconds, double offSeconds,
                               double runSeconds);

} // namespace boldscope
