#pragma once

#include "app/analysis/load.hpp"

namespace boldscope {

/// What would be read from an image and its companions, or from a table. What an analysis would refuse is a warning.
Facts describeFile(const Path& path, Settings settings);

/// What the window does with dropped images: one 3-D image is a map, and several are a group's if their names say so.
Job jobFor(const std::vector<std::string>& inputs);

} // namespace boldscope
