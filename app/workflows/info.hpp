#pragma once

#include "app/workflows/workflow.hpp"

namespace boldscope {

/// Says what would be read from an image and its companions, or from a table. What an analysis would refuse is a
/// warning.
Facts describeFile(const Path& path, Settings settings);

/// Returns the workflow for some images that were dropped on the window. One 3-D image is a statistic map, and several
/// are a group's if their names say so. Anything else is taken for runs.
const Workflow& workflowForImages(const std::vector<std::string>& paths);

} // namespace boldscope
