#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace boldscope {

using Path = std::filesystem::path;

/// A text file of at most 256 MB, without its byte-order mark.
std::string readText(const Path& path);

std::string lowered(std::string text);
/// One spelling for names that look the same, such as é as one character or two (Unicode's NFKC).
std::string composed(const std::string& text);
std::string trimmed(const std::string& text);
/// The trimmed parts between any of the separators, empty ones left out.
std::vector<std::string> splitList(const std::string& text, const char* separators);
/// A finite number that fills the whole text, whatever the locale.
std::optional<double> parseNumber(std::string text);
/// scan2 comes before scan10.
bool naturallyBefore(const std::string& a, const std::string& b);

} // namespace boldscope
