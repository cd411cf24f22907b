#pragma once

#include "app/study/study.hpp"
#include "app/workflows/anatomy.hpp"
#include "app/workflows/modelled_series.hpp"

namespace boldscope {

/// The result of `analyze`, which has a map for each contrast of one subject's runs.
struct FirstLevel : MadeOf<PreparedRuns, ModelledSeries, Anatomy> {
    using MadeOf::MadeOf;
};

/// Returns the workflow `analyze`.
const Workflow& firstLevelWorkflow();
/// Takes its steps, with a made-up design added to the model if there is a `probe`.
FirstLevel wireFirstLevel(Executor& executor, const Request& request, const std::optional<Probe>& probe);

/// Returns the settings for one unit of a study, which are the `common` ones completed with the unit's files.
Settings settingsOfUnit(const StudyUnit& unit, Settings common);

} // namespace boldscope
