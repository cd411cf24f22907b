#pragma once

#include "app/engine/step.hpp"
#include "app/steps/designs.hpp"
#include "app/steps/fit.hpp"
#include "compute/inference/null_problem.hpp"

// The steps that let a group's test allow for unequal variances and for exchangeability blocks.
namespace boldscope {

/// The user's choice of what the groups in a design share.
struct VarianceOptions {
    bool equal = false;

    static ParameterTable table();
    bool operator==(const VarianceOptions&) const = default;
};

/// Finds the groups that get a variance of their own in one contrast, and what the blocks mean for its shuffles.
struct FindStructure {
    static constexpr const char* label = "model";
    std::size_t contrast = 0;
    VarianceOptions variances;

    SubjectStructure operator()(StepContext& context, const Designs& designs, const std::vector<Basis>& bases,
                                const std::vector<Contrast>& contrasts) const;
    bool operator==(const FindStructure&) const = default;
};

/// Makes the maps of one contrast, with a variance for each of several groups.
struct CompareGroups {
    static constexpr const char* label = "contrast";
    std::string name;
    ContrastWeights weights;
    Grouping groups;

    StatMap operator()(StepContext& context, const RunFit& fit) const;
    static Footprint footprintOf(const StatMap& map) { return EvaluateContrast::footprintOf(map); }
    bool operator==(const CompareGroups&) const = default;
};

} // namespace boldscope
