#pragma once

#include "app/workflows/anatomy.hpp"
#include "app/workflows/modelled_series.hpp"

namespace boldscope {

/// The result of `transients`, whose one map needs no events.
struct TransientAnalysis : MadeOf<PreparedRuns, ModelledSeries, Anatomy> {
    using MadeOf::MadeOf;
};

/// Returns the workflow `transients`.
const Workflow& transientsWorkflow();

/// Searches the runs' series for transients, and thresholds their map.
ThresholdedMap mapTransients(Executor& executor, const Settings& settings, ThresholdOptions options,
                             const PreparedRuns& runs, const ModelledSeries& modelled);

} // namespace boldscope
