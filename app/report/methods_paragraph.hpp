#pragma once

#include "app/workflows/analysis.hpp"

namespace boldscope {

/// Returns a paragraph for a paper, written from what the analysis did.
std::string methodsParagraph(const Analysis& analysis);
/// Returns the papers that such a paragraph cites, in full.
std::vector<std::string> referencesIn(const std::string& paragraph);

} // namespace boldscope
