#pragma once

#include "app/steps/load.hpp"
#include "app/steps/select_scans.hpp"

namespace boldscope {

/// What shifting one run's slices in time depends on.
struct SliceShift {
    RunTiming timing;
    std::vector<int> kept;
    bool operator==(const SliceShift&) const = default;
};

/// Corrects slice timing, and then resamples every scan once in space, to the common grid.
struct ResampleRuns {
    static constexpr const char* label = "resample";
    std::vector<std::optional<SliceShift>> shifts; ///< A run has one if its slices are shifted.

    /// Makes the step for these runs. Where slices are not shifted, neither the TR nor censoring affects it.
    static ResampleRuns of(const std::vector<RunTiming>& timings, const std::vector<ScanSelection>& selections);
    std::vector<Volumes> operator()(StepContext& context, Lent<std::vector<Volumes>> runs, const Motion& motion) const;
    static Footprint footprintOf(const std::vector<Volumes>& runs) { return UploadScans::footprintOf(runs); }
    bool operator==(const ResampleRuns&) const = default;
};

} // namespace boldscope
