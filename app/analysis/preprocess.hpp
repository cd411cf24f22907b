#pragma once

#include "app/analysis/load.hpp"
#include "compute/algorithms/series.hpp"

namespace boldscope {

struct Motion {
    NiftiHeader grid;                         ///< where all runs end up
    std::vector<std::vector<Alignment>> runs; ///< empty if they are not realigned
    Facts facts;

    bool applied() const { return !runs.empty(); }
    std::vector<Transform> transforms(std::size_t run, const std::vector<int>& scans) const;
};

/// `volumes` are the runs on the back end.
Motion estimateMotion(Backend& backend, const Loaded& loaded, const std::vector<Volumes>& volumes,
                      const Settings& settings);

/// Which scans of a run are used, when they were taken, and what disturbs them.
struct ScanPlan {
    double trSeconds = 0;
    double referenceSeconds = 0;
    int dropped = 0;
    std::vector<int> kept;       ///< ascending
    std::vector<char> notFinite; ///< per voxel of the run, in any scan that is kept
    std::vector<char> blank;     ///< per voxel of the run: without data, as outside a brain that was cut out
    std::optional<SliceTimes> sliceTimes;
    Design confounds; ///< a row for every scan
    Matrix motion;    ///< scans × 6, or empty
    Vector displacement;

    Index scans() const { return confounds.matrix.rows(); }
    /// The design covers the scans from the first that is kept to the last.
    Index first() const { return kept.front(); }
    Index span() const { return kept.back() - kept.front() + 1; }
    ScanTimes times() const { return {static_cast<double>(first()) * trSeconds + referenceSeconds, trSeconds}; }
    /// The rows of the design that are not kept.
    std::vector<int> censored() const;
};

struct ScanPlans {
    std::vector<ScanPlan> runs;
    std::vector<Path> files;
    Facts facts;
};

ScanPlans planScans(const Loaded& loaded, const Motion& motion, const Settings& settings);

/// Slice timing, and then the one resampling in space. With `overwrite` it may work in the memory of `run`.
Volumes resampleRun(Backend& backend, const Volumes& run, const ScanPlan& plan, const Motion& motion, std::size_t index,
                    bool overwrite);

std::vector<int> allScans(Index count);

} // namespace boldscope
