#pragma once

#include "app/steps/compare_groups.hpp"
#include "app/steps/design_group.hpp"
#include "app/steps/vet_first_levels.hpp"
#include "app/workflows/modelled_series.hpp"

namespace boldscope {

/// The result of `group`. It has one series, whose rows are the subjects.
struct GroupAnalysis : MadeOf<Analysis, ModelledSeries> {
    using MadeOf::MadeOf;
    std::vector<Shared<SubjectStructure>> structures; ///< There is one for each map.
};

/// Returns the workflow `group`.
const Workflow& groupWorkflow();

} // namespace boldscope
