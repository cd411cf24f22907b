#pragma once

#include "app/steps/analysis_mask.hpp"
#include "app/steps/select_scans.hpp"

namespace boldscope {

/// The voxels of one run, on its own grid, that hold no usable data. Resampling would hide them.
struct Gaps {
    Geometry grid;
    std::vector<char> notFinite; ///< It is 1 where any scan that is kept had NaN or infinity.
    std::vector<char> blank;     ///< It is 1 where the value never changes, as outside a brain that was cut out.
};

/// Finds each run's gaps, in the scans as they were acquired.
struct FindGaps {
    static constexpr const char* label = "mask";

    std::vector<Gaps> operator()(StepContext& context, const std::vector<Scans>& runs,
                                 const std::vector<ScanSelection>& selections) const;
    static Footprint footprintOf(const std::vector<Gaps>& runs);
    bool operator==(const FindGaps&) const = default;
};

/// Takes the user's mask or finds the brain, and leaves out the voxels that are flat, not finite, ever out of view, or
/// dark in one run only. Throws an InputError if none is left, or if the user's mask misses the brain.
struct MaskRuns {
    static constexpr const char* label = "mask";
    MaskOptions options;
    HeaderForm form = HeaderForm::Auto;

    AnalysisMask operator()(StepContext& context, const Inputs& inputs, const std::vector<Volumes>& resampled,
                            const Motion& motion, const std::vector<ScanSurvey>& surveys, const std::vector<Gaps>& gaps,
                            const std::vector<ScanSelection>& selections) const;
    static Footprint footprintOf(const AnalysisMask& mask) { return mask.footprint(); }
    bool operator==(const MaskRuns&) const = default;
};

} // namespace boldscope
