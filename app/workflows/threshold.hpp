#pragma once

#include "app/workflows/workflow.hpp"

namespace boldscope {

/// The result of `threshold`. Its one map is the input, so its statistics are not written again.
struct GivenMap : Analysis {};

/// Returns the workflow `threshold`.
const Workflow& thresholdWorkflow();

} // namespace boldscope
