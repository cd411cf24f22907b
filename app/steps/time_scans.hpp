#pragma once

#include "app/engine/step.hpp"
#include "app/steps/parameter.hpp"
#include "app/study/companions.hpp"
#include "app/study/runs.hpp"
#include "compute/preprocess/series.hpp"

namespace boldscope {

/// Says when the scans of one run were taken.
struct RunTiming {
    double trSeconds = 0;
    double referenceSeconds = 0;          ///< A scan stands for this moment, counted from its start.
    std::optional<SliceTimes> sliceTimes; ///< They are there if the slices are to be shifted to that moment.
    std::vector<double>
        unevenStarts; ///< Scans that are not evenly spaced start here, and the TR is their mean spacing.

    /// Returns the moment at which a scan starts. One past the last gives the end of the run.
    double startOf(Index scan) const;
    bool operator==(const RunTiming&) const = default;
};

/// Whether slices are shifted in time where it is known when they were taken.
enum class SliceTiming { Auto, Off };

/// Works out each run's timing from the options, the sidecar and the header, in that order of trust. Throws an
/// InputError for a TR that is missing or implausible, since a guess would give a wrong map.
struct TimeScans {
    static constexpr const char* label = "scans";
    std::optional<double> trSeconds;
    SliceTiming sliceTiming = SliceTiming::Auto;
    SliceOrder sliceOrder = SliceOrder::Unknown;
    std::optional<double> referenceShare; ///< This is the reference moment as a share of the TR.

    std::vector<RunTiming> operator()(StepContext& context, const Inputs& inputs,
                                      const std::vector<Sidecar>& sidecars) const;
    static ParameterTable table();
    bool operator==(const TimeScans&) const = default;
};

/// Takes each run's TR unchecked, for a workflow that only passes it on to the files that it writes.
struct PassOnTiming {
    static constexpr const char* label = "scans";
    std::optional<double> trSeconds;

    std::vector<RunTiming> operator()(StepContext& context, const Inputs& inputs,
                                      const std::vector<Sidecar>& sidecars) const;
    bool operator==(const PassOnTiming&) const = default;
};

} // namespace boldscope
