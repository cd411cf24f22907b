#pragma once

#include "app/analysis/load.hpp"

namespace boldscope {

/// Another program's map. What it holds comes from the settings, else from its header; it is never guessed.
StatMap statMapOf(const Run& file, const Mask& mask, const Settings& settings);

/// How the description of a z map begins that was made from F, and so has one tail.
inline constexpr const char* zOfFDescription = "z of F: ";
/// By that description, or by FSL's name for such maps.
bool isZOfF(const Run& file);

} // namespace boldscope
