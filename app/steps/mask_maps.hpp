#pragma once

#include "app/steps/analysis_mask.hpp"
#include "app/study/runs.hpp"

namespace boldscope {

/// Masks one map or a group's. It takes the user's mask, or else the voxels that are 0 in no map, and leaves out those
/// that are not finite, are the same in all, or are air. Throws an InputError if none is left.
struct MaskMaps {
    static constexpr const char* label = "mask";
    MaskOptions options;
    HeaderForm form = HeaderForm::Auto;
    /// If so, the threshold depends on the number of tests, and the zeros of a map that was thresholded before count.
    bool correctsForTests = false;

    /// `series` has one item, whose scans are the maps.
    AnalysisMask operator()(StepContext& context, const Inputs& inputs, const std::vector<Scans>& series) const;
    static Footprint footprintOf(const AnalysisMask& mask) { return mask.footprint(); }
    bool operator==(const MaskMaps&) const = default;
};

} // namespace boldscope
