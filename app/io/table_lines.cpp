#include "app/io/table_lines.hpp"

#include "app/io/text.hpp"
#include "compute/core/error.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <csv.h>
#include <ranges>

namespace boldscope {
namespace {

constexpr std::array separators{'\t', ';', '|', ',', ' '};

/// Gathers what libcsv parses.
struct CellCollector {
    char separator;
    std::vector<TableLine> lines;
    std::vector<std::string> cells;
    int number = 1;
    bool swallowedRows = false; ///< If so, a quoted cell ran on over what looks like further rows.

    void addCell(std::string_view raw) {
        if (const auto lineEnd = raw.find_first_of("\r\n"); lineEnd != std::string_view::npos) {
            const auto later = std::ranges::count(raw.substr(lineEnd), separator);
            swallowedRows = swallowedRows || (later > 0 && later >= std::ssize(cells) &&
                                              raw.find_first_of("0123456789", lineEnd) != std::string_view::npos);
        }
        std::string value = trimmed(std::string(raw));
        if (!value.empty() || separator != ' ') cells.push_back(std::move(value));
    }

    void endLine() {
        while (!cells.empty() && cells.back().empty()) cells.pop_back();
        if (!cells.empty()) lines.push_back({std::exchange(cells, {}), number});
        ++number;
    }

    void parse(std::string_view text, char quote) {
        const auto onCell = [](void* cell, std::size_t length, void* own) {
            static_cast<CellCollector*>(own)->addCell({static_cast<const char*>(cell), length});
        };
        const auto onLine = [](int /*terminator*/, void* own) { static_cast<CellCollector*>(own)->endLine(); };
        csv_parser parser{};
        csv_init(&parser, CSV_REPALL_NL);
        csv_set_delim(&parser, separator);
        csv_set_quote(&parser, quote);
        csv_set_space_func(&parser, [](unsigned char) { return 0; });
        csv_parse(&parser, text.data(), text.size(), onCell, onLine, this);
        csv_fini(&parser, onCell, onLine, this);
        csv_free(&parser);
    }
};

bool hasOpenQuote(std::string_view text) { return std::ranges::count(text, '"') % 2 != 0; }

std::vector<TableLine> splitLines(std::string text, char separator) {
    if (separator == ' ') std::ranges::replace(text, '\t', ' ');
    CellCollector whole{separator};
    whole.parse(text, '"');
    if (!whole.swallowedRows && !hasOpenQuote(text)) return std::move(whole.lines);
    // Programs that know nothing of quoting write a stimulus such as "Hello as it is. Such a quote is plain text.
    CellCollector byLine{separator};
    std::ranges::replace(text, '\r', '\n');
    for (const auto [index, part] : std::views::enumerate(std::views::split(text, '\n'))) {
        const std::string_view line(part);
        byLine.number = static_cast<int>(index) + 1;
        byLine.parse(line, hasOpenQuote(line) ? '\0' : '"');
    }
    return std::move(byLine.lines);
}

void requireFewCells(const std::string& text) {
    constexpr std::int64_t mostCells = 64'000'000;
    if (std::ssize(text) <= mostCells) return;
    std::array<std::int64_t, 256> counts{};
    // A run of spaces parts only two cells.
    for (char before = ' '; const char letter : text) {
        if (std::exchange(before, letter) != ' ' || letter != ' ') ++counts[static_cast<unsigned char>(letter)];
    }
    std::int64_t most = 0;
    for (const char separator : separators) most = std::max(most, counts[separator]);
    if (most + std::max(counts['\n'], counts['\r']) > mostCells) refuse("has more than 64 million cells");
}

/// Says whether a comma has cut through numbers such as "1,5 2,5".
bool cutsDecimals(const TableLine& line) {
    const auto parts = splitList(line.cells.size() > 1 ? line.cells[1] : "", " \t");
    return parts.size() == 2 && parseNumber(parts[0]) && parseNumber(parts[1]);
}

} // namespace

std::optional<double> numberInCell(std::string cell, bool decimalComma) {
    if (decimalComma) std::ranges::replace(cell, ',', '.');
    return parseNumber(cell);
}

bool TableLine::holdsNumber() const {
    return std::ranges::any_of(cells, [](const std::string& cell) { return numberInCell(cell, true).has_value(); });
}

// With decimal commas, a comma splits one column of numbers too, but not its header.
TableLines splitTable(const std::string& text) {
    requireFewCells(text);
    const std::string plain = boost::replace_all_copy(composed(text), "\r\n", "\n");
    for (const char separator : separators) {
        if (!plain.contains(separator)) continue;
        auto lines = splitLines(plain, separator);
        const auto split = std::ranges::count_if(lines, [](const TableLine& line) { return line.cells.size() > 1; });
        const auto numeric = std::ranges::count_if(lines, &TableLine::holdsNumber);
        if (split == 0 || 2 * split <= std::max<std::ptrdiff_t>(numeric, 1) ||
            (numeric == 0 && lines.back().cells.size() == 1))
            continue;
        const auto splitNumbers = [](const TableLine& line) { return line.cells.size() > 1 && line.holdsNumber(); };
        if (separator == ' ' && std::ranges::none_of(lines, splitNumbers)) continue;
        if (separator == ',' && std::ranges::any_of(lines, cutsDecimals)) continue;
        return {std::move(lines), separator};
    }
    return {splitLines(plain, '\t')};
}

} // namespace boldscope
