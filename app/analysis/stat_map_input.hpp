#pragma once

#include "app/analysis/load.hpp"

namespace boldscope {

/// Another program's map. What it holds comes from the settings, else from its header; it is never guessed.
StatMap statMapOf(const Run& file, const Mask& mask, const Settings& settings);

} // namespace boldscope
