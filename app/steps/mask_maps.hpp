#pragma once

#include "app/io/scan_source.hpp"
#include "app/steps/analysis_mask.hpp"

namespace boldscope {

/// Masks one map or a group's. It takes the user's mask, or else the voxels that are 0 in no map, and leaves out those
/// that are not finite or are the same in all. Throws an InputError if none is left.
struct MaskMaps {
    static constexpr const char* label = "mask";
    MaskOptions options;
    HeaderForm form = HeaderForm::Auto;

    /// `series` has one item, whose scans are the maps.
    AnalysisMask operator()(StepContext& context, const std::vector<Scans>& series) const;
    static Footprint footprintOf(const AnalysisMask& mask) { return mask.footprint(); }
    bool operator==(const MaskMaps&) const = default;
};

} // namespace boldscope
