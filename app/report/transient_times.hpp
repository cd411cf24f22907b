#pragma once

#include "app/workflows/prepared_runs.hpp"

// The search for transients counts in scans. Users count in seconds, which go on from one run to the next.
namespace boldscope {

/// Returns when each scan of the searched series starts.
std::vector<double> searchedScanSeconds(const PreparedRuns& runs);

/// The onset and the duration of each voxel's transient, in seconds.
struct TransientTimes {
    std::vector<float> onsets;
    std::vector<float> durations;
};

/// Converts the transients that were found in these runs.
TransientTimes transientTimes(const PreparedRuns& runs, const Transients& transients);
/// Returns for each searched scan the number of voxels whose surviving transient covers it.
std::vector<double> transientCounts(const ThresholdedMap& map);

} // namespace boldscope
