#pragma once

#include "app/engine/step.hpp"
#include "app/steps/designs.hpp"

namespace boldscope {

/// The contrasts that are tested, and the designs in the form that is fitted for them.
struct ContrastModel {
    std::vector<Contrast> contrasts;
    Model model;
};

/// Reads the user's contrasts, or takes the design's default ones. Throws an InputError for a contrast that names no
/// column of the design, cannot be estimated, or has the name of another.
struct ModelContrasts {
    static constexpr const char* label = "model";
    std::vector<std::string> tContrasts;
    std::vector<std::string> fContrasts;
    bool usesDefaults = true; ///< A workflow that tests no contrast clears this.

    ContrastModel operator()(StepContext& context, const Designs& designs) const;
    static Footprint footprintOf(const ContrastModel& result);
    static ParameterTable table();
    bool operator==(const ModelContrasts&) const = default;
};

} // namespace boldscope
