#pragma once

#include "app/engine/sources.hpp"

#include <optional>
#include <string>
#include <vector>

namespace boldscope {

/// Reads a UTF-8 file, less its byte-order mark. Throws an InputError if it is no text, or has more than 256 MB.
std::string readText(Sources& sources, const Path& path);

/// Returns the text with its ASCII letters in lower case.
std::string lowered(std::string text);
/// Returns one spelling for names that look the same, such as é as one character or two (Unicode's NFKC).
std::string composed(const std::string& text);
/// Returns the text without the white space at its ends.
std::string trimmed(const std::string& text);
/// Returns the trimmed parts between any of the separators, and leaves empty ones out.
std::vector<std::string> splitList(const std::string& text, const char* separators);
/// Returns the finite number that fills the whole text, if one does. The locale plays no part.
std::optional<double> parseNumber(std::string text);
/// Compares names with their digits taken as numbers, so that scan2 comes before scan10.
bool naturallyBefore(const std::string& a, const std::string& b);

} // namespace boldscope
