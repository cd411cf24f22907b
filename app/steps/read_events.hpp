#pragma once

#include "app/steps/time_scans.hpp"
#include "compute/glm/design.hpp"

namespace boldscope {

/// The events of one run.
struct RunEvents {
    std::vector<Event> plain;
    std::vector<Event> withModulators; ///< These include each parametric modulator as a further condition.
};

/// Reads each run's events from the edited table, the given files or the run's own BIDS file, whichever comes first.
/// A run may have none. Throws an InputError if they mostly miss the run, or if two files give one condition.
struct ReadEvents {
    static constexpr const char* label = "design";
    std::vector<std::string> files;
    std::vector<std::string> editedTables; ///< Each run has its text here, which is empty if it has not been edited.
    std::vector<std::string> modulators;
    std::string conditionColumn;

    std::vector<RunEvents> operator()(StepContext& context, const Inputs& inputs,
                                      const std::vector<RunTiming>& timings) const;
    static ParameterTable table();
    bool operator==(const ReadEvents&) const = default;
};

} // namespace boldscope
