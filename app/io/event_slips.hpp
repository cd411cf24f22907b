#pragma once

#include "app/io/table.hpp"
#include "compute/glm/design.hpp"

// Timing files that parse, but do not mean what they would be taken for. Each function throws an InputError that names
// the likely cause.
namespace boldscope {

/// Refuses a table without a header that has a row of onsets for each run, as AFNI's timing files do.
void requireNoAfniTimes(const Table& table);
/// Refuses a run's only file of three columns if its weights could as well be durations, or the numbers of conditions.
void requireTrueWeights(const std::vector<Event>& events);
/// Refuses one file's events if they mostly miss a run of this length, if their durations cannot be seconds, or if
/// conditions are spelt almost alike. Returns how many miss the run.
Index checkEvents(const std::vector<Event>& events, double runSeconds);
/// Refuses all events of a run if they crowd into its start, as times in minutes do, or are whole numbers that just
/// fill the number of its scans.
void requireSeconds(const std::vector<Event>& events, double runSeconds, Index scans);

} // namespace boldscope
