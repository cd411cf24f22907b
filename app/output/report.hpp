#pragma once

#include "app/analysis/results.hpp"

namespace boldscope {

/// One HTML page that needs no other file.
std::string formatReport(const Results& results);
/// A paragraph for a paper, written from the settings that were used.
std::string methodsParagraph(const Results& results);
/// The papers that it cites, in full.
std::vector<std::string> referencesIn(const std::string& paragraph);

} // namespace boldscope
