#pragma once

#include "app/engine/sources.hpp"

namespace boldscope {

/// Says whether a folder lists a file, if only as a link to one that was never fetched. To pass over such a link would
/// change the result, so it is left to fail when it is read.
bool isListed(const Path& path);

/// The kind of FileSearch that `findBeside` records.
inline constexpr const char* neighbourSearch = "beside";

/// Returns the file of this name in the folder of `file`, if there is one. The search is recorded either way.
std::optional<Path> findBeside(Sources& sources, const Path& file, const std::string& name);

} // namespace boldscope
