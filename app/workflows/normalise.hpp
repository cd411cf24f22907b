#pragma once

#include "app/workflows/anatomy.hpp"

namespace boldscope {

/// The result of `normalise`. It has no runs, no mask and no maps.
struct NormalisedT1 : MadeOf<Analysis, Anatomy> {
    using MadeOf::MadeOf;
};

/// Returns the workflow `normalise`.
const Workflow& normaliseWorkflow();

} // namespace boldscope
