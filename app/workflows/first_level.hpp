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
/// Changes the designs of some runs before they are fitted.
using Amendment = std::function<Node<Designs>(const PreparedRuns&, const Node<Designs>&)>;
/// Takes that workflow's steps. With an amendment, the runs need no events of their own.
FirstLevel wireFirstLevel(Executor& executor, const Request& request, const Amendment& amend);

/// Returns the settings for one unit of a study, which are the `common` ones completed with the unit's files.
Settings settingsOfUnit(const StudyUnit& unit, Settings common);

} // namespace boldscope
