#pragma once

#include "app/steps/analysis_mask.hpp"
#include "app/steps/assess_quality.hpp"
#include "app/steps/model_contrasts.hpp"
#include "app/steps/smooth_runs.hpp"

#include <variant>

// These steps ask what a careful supervisor would. They change no result, and only note warnings for the list of
// checks. Their limits are set so that sound data raises none.
namespace boldscope {

/// Looks for heavy motion, and for data that was realigned before.
struct ReviewMotion {
    static constexpr const char* label = "scans";

    std::monostate operator()(StepContext& context, const Inputs& inputs, const Motion& motion,
                              const std::vector<RunConfounds>& confounds,
                              const std::vector<ScanSelection>& selections) const;
    bool operator==(const ReviewMotion&) const = default;
};

/// Looks for a low temporal signal-to-noise ratio, and for data that was filtered in time before.
struct ReviewSignal {
    static constexpr const char* label = "mask";

    std::monostate operator()(StepContext& context, const Inputs& inputs, const AnalysisMask& mask,
                              const std::vector<Quality>& quality, const std::vector<ScanSelection>& selections) const;
    bool operator==(const ReviewSignal&) const = default;
};

/// Looks for t contrasts of which the high-pass filter or the confounds leave little.
struct ReviewContrasts {
    static constexpr const char* label = "model";

    std::monostate operator()(StepContext& context, const Designs& designs, const ContrastModel& model) const;
    bool operator==(const ReviewContrasts&) const = default;
};

/// Looks for subjects who lie far from a group's model, and for skewed residuals.
struct ReviewSubjects {
    static constexpr const char* label = "fit";

    /// `series` has one item, whose rows are the subjects.
    std::monostate operator()(StepContext& context, const Inputs& inputs, const Series& series,
                              const Basis& basis) const;
    bool operator==(const ReviewSubjects&) const = default;
};

} // namespace boldscope
