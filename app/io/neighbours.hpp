#pragma once

#include "app/engine/sources.hpp"

namespace boldscope {

/// The kind of FileSearch that `findBeside` records.
inline constexpr const char* neighbourSearch = "beside";

/// Returns the file of this name in the folder of `file`, if there is one. The search is recorded either way.
std::optional<Path> findBeside(Sources& sources, const Path& file, const std::string& name);

} // namespace boldscope
