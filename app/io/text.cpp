#include "app/io/text.hpp"

#include "app/engine/source_file.hpp"
#include "compute/core/error.hpp"

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <utf8proc.h>

namespace boldscope {

std::string readText(Sources& sources, const Path& path) {
    constexpr std::int64_t largestBytes = 256 << 20;
    SourceFile file(sources, path);
    if (file.size() > largestBytes) refuse("is {} MB, and a text file may have 256 MB", file.size() >> 20);
    std::string text(file.size(), '\0');
    text.resize(file.readAt(0, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()}));
    if (text.find('\0') != std::string::npos) refuse("is not UTF-8 text; save it as CSV or TSV in UTF-8");
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string lowered(std::string text) {
    boost::to_lower(text, std::locale::classic());
    return text;
}

std::string composed(const std::string& text) {
    const std::unique_ptr<void, void (*)(void*)> result(
        utf8proc_NFKC(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
    return result ? static_cast<const char*>(result.get()) : text;
}

std::string trimmed(const std::string& text) { return boost::trim_copy(text, std::locale::classic()); }

std::vector<std::string> splitList(const std::string& text, const char* separators) {
    std::vector<std::string> parts;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        if (auto part = trimmed(text.substr(start, end - start)); !part.empty()) parts.push_back(std::move(part));
        start = end + 1;
    }
    return parts;
}

std::optional<double> parseNumber(std::string text) {
    if (text.starts_with("−")) text.replace(0, std::string_view("−").size(), "-");
    const char* end = text.data() + text.size();
    double value = 0;
    const auto [stop, error] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
    if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
    return value;
}

bool naturallyBefore(const std::string& a, const std::string& b) {
    const auto padded = [](const std::string& text) {
        std::string key;
        for (std::size_t at = 0; at < text.size();) {
            const std::size_t digits = std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
            key += digits == 0 ? text.substr(at, 1) : fmt::format("{:0>24}", text.substr(at, digits));
            at += std::max<std::size_t>(digits, 1);
        }
        return key;
    };
    return padded(a) < padded(b);
}

} // namespace boldscope
