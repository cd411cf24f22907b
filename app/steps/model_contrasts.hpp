#pragma once

#include "app/engine/step.hpp"
#include "app/steps/designs.hpp"

namespace boldscope {

/// Brings each run's design into the form that is fitted. Throws an InputError if one leaves no degrees of freedom.
struct FindBases {
    static constexpr const char* label = "model";

    std::vector<Basis> operator()(StepContext& context, const Designs& designs) const;
    static Footprint footprintOf(const std::vector<Basis>& bases);
    bool operator==(const FindBases&) const = default;
};

/// The contrasts that are tested, each also as weights on the runs' bases.
struct ContrastModel {
    std::vector<Contrast> contrasts;
    std::vector<ContrastWeights> weights;
};

/// Reads the user's contrasts, or takes the design's default ones. Throws an InputError for a contrast that names no
/// column of the design, cannot be estimated, or has the name of another.
struct ModelContrasts {
    static constexpr const char* label = "model";
    std::vector<std::string> tContrasts;
    std::vector<std::string> fContrasts;
    bool usesDefaults = true; ///< A workflow that tests no contrast clears this.

    ContrastModel operator()(StepContext& context, const Designs& designs, const std::vector<Basis>& bases) const;
    static ParameterTable table();
    bool operator==(const ModelContrasts&) const = default;
};

} // namespace boldscope
