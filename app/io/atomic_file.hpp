#pragma once

#include "app/engine/sources.hpp"

#include <iosfwd>
#include <string_view>

namespace boldscope {

/// Writes a file in pieces. If that fails, it throws an error that calls the file `shownAs`.
void writePieces(const Path& path, const Path& shownAs, std::size_t pieces,
                 const std::function<void(std::size_t, std::ostream&)>& write);
/// Replaces a file in one step, so that it is never seen half written.
void writeFileAtomically(const Path& path, std::string_view bytes);

} // namespace boldscope
