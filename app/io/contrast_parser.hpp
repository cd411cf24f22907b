#pragma once

#include "compute/glm/model.hpp"

namespace boldscope {

/// Makes a contrast of weights on all of a design's columns. It names only those that have a weight.
Contrast contrastOf(const std::string& name, bool isF, const Matrix& weights, const std::vector<std::string>& columns);

/// Reads NAME=SUM, or for F NAME=SUM;SUM. A sum weighs `columns` by +, −, *, / and brackets. A column's name may hold
/// anything, and needs double quotes only where it could be read another way. Without NAME=, the sum is the name.
/// Throws an InputError that points at what it cannot read.
Contrast parseContrast(const std::string& text, const std::vector<std::string>& columns, bool isF);

/// Returns for each name a distinct label that is safe in a file's name.
std::vector<std::string> fileLabels(const std::vector<std::string>& names);

} // namespace boldscope
