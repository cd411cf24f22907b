#pragma once

#include "app/engine/step.hpp"
#include "compute/preprocess/series.hpp"

namespace boldscope {

/// What the Quality tab and the table of confounds show of one run, after realignment.
struct Quality {
    GlobalSignals signals;
    /// The carpet plot (Power 2017, NeuroImage 154:150) has a row for each of some voxels, in standard deviations about
    /// the voxel's mean. It is on the host.
    Buffer<float> carpet;
};

/// Measures each run within the mask.
struct AssessQuality {
    static constexpr const char* label = "mask";

    std::vector<Quality> operator()(StepContext& context, const std::vector<Volumes>& runs, const Domain& mask) const;
    static Footprint footprintOf(const std::vector<Quality>& runs);
    bool operator==(const AssessQuality&) const = default;
};

} // namespace boldscope
