#pragma once

#include "app/workflows/prepared_runs.hpp"

namespace boldscope {

/// The result of `realign`. It has no maps, and always has the resampled scans.
struct RealignedRuns : MadeOf<PreparedRuns> {
    using MadeOf::MadeOf;
};

/// Returns the workflow `realign`.
const Workflow& realignWorkflow();

} // namespace boldscope
