#include "app/report/transient_times.hpp"

#include <numeric>

namespace boldscope {

std::vector<double> searchedScanSeconds(const PreparedRuns& runs) {
    std::vector<double> seconds;
    double start = 0;
    for (std::size_t run = 0; run < runs.count(); ++run) {
        const ScanSelection& selection = runs.selections[run];
        for (Index row = 0; row < selection.span(); ++row)
            seconds.push_back(start + runs.timings[run].startOf(selection.first() + row));
        start += runs.seconds(run);
    }
    return seconds;
}

TransientTimes transientTimes(const PreparedRuns& runs, const Transients& transients) {
    const auto seconds = searchedScanSeconds(runs);
    TransientTimes times{.onsets = transients.firstScan, .durations = transients.scans};
    for (float& onset : times.onsets) onset = static_cast<float>(seconds[static_cast<Index>(onset)]);
    for (float& duration : times.durations) duration *= static_cast<float>(runs.timings[0].trSeconds);
    return times;
}

std::vector<double> transientCounts(const ThresholdedMap& map) {
    const Transients& transients = map.search->transients;
    std::vector<double> changes(map.search->series.rows + 1);
    for (const Cluster& cluster : map.thresholded->clusters) {
        for (const int slot : cluster.slots) {
            ++changes[static_cast<Index>(transients.firstScan[slot])];
            --changes[static_cast<Index>(transients.firstScan[slot] + transients.scans[slot])];
        }
    }
    std::partial_sum(changes.begin(), changes.end(), changes.begin());
    changes.pop_back();
    return changes;
}

} // namespace boldscope
