#pragma once

#include "app/workflows/analysis.hpp"

namespace boldscope {

/// Returns the report of an analysis, as one HTML page that needs no other file.
std::string formatReport(const Analysis& analysis);

} // namespace boldscope
