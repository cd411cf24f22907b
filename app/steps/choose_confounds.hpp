#pragma once

#include "app/steps/estimate_motion.hpp"
#include "compute/glm/design.hpp"

namespace boldscope {

/// What disturbs one run. Each member has a row for every scan of the run.
struct RunConfounds {
    Design regressors;         ///< These are the confounds that enter the model.
    bool chosen = false;       ///< If so, the user has asked for them, and they are added even to a complete design.
    Matrix motion;             ///< It has the six motion parameters, or is empty if they are not known.
    Vector displacement;       ///< It has the framewise displacement, or is empty if that is not known.
    std::vector<int> unsteady; ///< The table flags these scans as not steady.
};

/// Picks each run's confounds from its table and its realignment. A preprocessed run's table is found beside it.
struct ChooseConfounds {
    static constexpr const char* label = "scans";
    std::vector<std::string> files;
    std::string columns;

    std::vector<RunConfounds> operator()(StepContext& context, const Inputs& inputs, const Motion& motion) const;
    static ParameterTable table();
    bool operator==(const ChooseConfounds&) const = default;
};

} // namespace boldscope
