#include "app/io/table.hpp"

#include "app/io/table_lines.hpp"
#include "compute/core/error.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <regex>

namespace boldscope {
namespace {

using Cells = std::vector<std::string>;

bool isMissing(const std::string& text) {
    const std::string cell = lowered(text);
    return cell.empty() || cell == "n/a" || cell == "na" || cell == "nan" || cell == "#n/a";
}

std::string comparable(const std::string& name) {
    std::string key = lowered(composed(name));
    std::ranges::replace_if(key, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
    return key;
}

void chooseDecimalMark(Table& table) {
    const std::string* withPoint = nullptr;
    const std::string* withComma = nullptr;
    for (const Cells& row : table.rows) {
        for (const std::string& cell : row) {
            if (cell.find('.') != std::string::npos && parseNumber(cell)) withPoint = &cell;
            if (cell.find(',') != std::string::npos && numberInCell(cell, true)) withComma = &cell;
        }
    }
    // With both, "1,500" may be one and a half or fifteen hundred, and is refused where it is needed.
    table.decimalComma = withComma != nullptr && withPoint == nullptr;
}

/// Removes a row such as "s, s, -" from under the header, and returns its cells without brackets.
Cells takeRowOfUnits(std::vector<TableLine>& lines) {
    static const std::regex unit(
        R"([\[(]?(?:in )?(s|secs?|seconds?|ms|msecs?|milliseconds?|mins?|minutes?|y|yrs?|years?|)"
        R"(trs?|scans?|vols?|volumes?|frames?|months?|days?|mm|cm|kg|rad|radians?|deg|degrees?|%|hz)[\])]?)");
    static const std::regex none(R"([\[(]?(|-+|n/a|none|text|string|label|name|number|a\.?u\.?)[\])]?)");
    constexpr std::size_t longest = 20;
    for (std::size_t line = 1; line < lines.size() && !lines[line].holdsNumber(); ++line) {
        Cells units;
        for (const std::string& cell : lines[line].cells) {
            const std::string word = lowered(cell.substr(0, longest));
            if (std::smatch match; std::regex_match(word, match, unit)) units.push_back(match[1]);
            else if (std::regex_match(word, none)) units.emplace_back();
        }
        const bool saysNothing = std::ranges::all_of(lines[line].cells, isMissing);
        const bool isUnderHeader =
            units.size() <= lines[line - 1].cells.size() && lines[line - 1].cells.size() >= lines.back().cells.size();
        if (units.size() < lines[line].cells.size() || !isUnderHeader || saysNothing) continue;
        lines.erase(lines.begin() + static_cast<Index>(line));
        return units;
    }
    return {};
}

/// Returns a row whose number may have its thousands set apart, as "1,250" beside "950" has, or −1 if there is none.
Index groupedRowOf(const Table& table, Index column) {
    constexpr double leastPlain = 100;
    Index grouped = -1;
    bool anyPlain = false;
    for (Index row = 0; row < table.size(); ++row) {
        const std::string& cell = table.rows[row][column];
        const auto value = table.tryNumber(row, column);
        const std::size_t mark = cell.find_first_of(".,");
        if (!value || *value == 0) continue;
        if (mark == std::string::npos ? *value >= 1000 : cell.size() != mark + 4 || *value < 1 || *value >= leastPlain)
            return -1;
        if (mark == std::string::npos) anyPlain = anyPlain || *value >= leastPlain;
        else grouped = row;
    }
    return anyPlain ? grouped : -1;
}

} // namespace

int Table::find(const std::string& name) const {
    const auto found = std::ranges::find(header, comparable(name), comparable);
    return found == header.end() ? -1 : static_cast<int>(found - header.begin());
}

bool Table::missing(Index row, Index column) const { return isMissing(rows[row][column]); }

std::optional<double> Table::tryNumber(Index row, Index column) const {
    return numberInCell(rows[row][column], decimalComma);
}

double Table::number(Index row, Index column) const {
    if (column < std::ssize(groupedRows) && row == groupedRows[column]) {
        refuse("line {}: the mark in '{}' could set decimals or thousands apart; save numbers without a separator for "
               "thousands, or all with decimals",
               lines[row], rows[row][column]);
    }
    if (const auto value = tryNumber(row, column)) return *value;
    refuse("line {}: {} is '{}', which is not a number", lines[row],
           header.empty() ? fmt::format("column {}", column + 1) : header[column], rows[row][column]);
}

Vector Table::numbers(Index column) const {
    Vector values(size());
    for (Index row = 0; row < size(); ++row) values[row] = number(row, column);
    return values;
}

Table parseTable(const std::string& text) {
    auto [lines, separator] = splitTable(text);
    if (lines.empty()) refuse("is empty");
    std::erase_if(lines, [](const TableLine& line) {
        return line.cells[0] == "#" || line.cells[0].starts_with("```") || line.cells[0].starts_with("# ");
    });
    if (lines.empty()) refuse("has nothing but comments");

    Table table{.units = takeRowOfUnits(lines)};

    // The header is the widest line without a number that comes before the data; a title is narrower, or comes earlier.
    std::vector<std::size_t> widths;
    for (const TableLine& line : lines) widths.push_back(line.cells.size());
    const std::size_t usual = quantile(widths, 0.5);
    const auto isData = [&](const TableLine& line) {
        return line.holdsNumber() && (line.cells.size() >= usual || numberInCell(line.cells[0], true));
    };
    // A header or a title may hold a number too. It is the widest line so far, and has words where the last has
    // numbers.
    const auto hasWordsOverNumbers = [&last = lines.back().cells](const TableLine& line) {
        for (std::size_t i = 0; i < std::min(line.cells.size(), last.size()); ++i) {
            if (numberInCell(last[i], true) && !numberInCell(line.cells[i], true) && !isMissing(line.cells[i]))
                return true;
        }
        return false;
    };
    auto data = lines.begin();
    for (std::size_t widest = 0; data != lines.end(); widest = std::max(widest, data++->cells.size())) {
        if (isData(*data) && (data->cells.size() <= widest || !hasWordsOverNumbers(*data))) break;
    }
    auto header = lines.end();
    for (auto line = lines.begin(); line != data; ++line) {
        const bool asWide = header != lines.end() && line->cells.size() == header->cells.size();
        const bool isValue =
            asWide && std::ranges::any_of(line->cells, [](const auto& cell) { return lowered(cell) == "n/a"; });
        if (header == lines.end() || line->cells.size() > header->cells.size() ||
            (asWide && !isValue && data != lines.end()))
            header = line;
    }
    if (header != lines.end() &&
        (data == lines.end() || header->cells.size() >= data->cells.size() || 2 * header->cells.size() > usual)) {
        table.header = header->cells;
        if (header != lines.begin()) table.aboveHeader = header[-1].cells;
    }
    // R's write.table numbers the rows, in a column that the header leaves out.
    if (!table.header.empty() &&
        std::all_of(header + 1, lines.end(),
                    [&](const TableLine& line) {
                        return line.cells.size() == table.header.size() + 1 &&
                               line.cells[0] == std::to_string(&line - &*header);
                    }) &&
        header + 1 != lines.end() && separator != ',') {
        table.header.insert(table.header.begin(), "");
        table.units.insert(table.units.begin(), "");
    }
    const std::size_t width = table.header.empty() ? usual : table.header.size();
    for (auto line = table.header.empty() ? data : header + 1; line != lines.end(); ++line) {
        if (line->cells.size() > width) {
            refuse("line {} has {} values where {} are expected{}", line->number, line->cells.size(), width,
                   separator == ','       ? "; with decimal commas, separate the columns by tabs or semicolons"
                   : table.header.empty() ? "; AFNI's timing files, with a row of onsets per run, are not read"
                                          : "");
        }
        if (line->cells == table.header) continue;
        if (Index(width) * table.size() > 64'000'000) refuse("has more than 64 million cells, empty ones included");
        line->cells.resize(width);
        table.rows.push_back(std::move(line->cells));
        table.lines.push_back(line->number);
    }
    chooseDecimalMark(table);
    for (Index column = 0; column < table.width(); ++column) table.groupedRows.push_back(groupedRowOf(table, column));
    table.units.resize(table.width());
    return table;
}

std::string formatTable(const std::vector<std::vector<std::string>>& rows, char separator) {
    std::string text;
    for (const Cells& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            std::string cell = row[column];
            // A spreadsheet would run such a name as a formula.
            if (cell.find_first_of("=+-@") == 0 && !parseNumber(cell)) cell.insert(0, "'");
            if (cell.find_first_of(std::string("\"\r\n") + separator) != std::string::npos) {
                cell = '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
            }
            text += cell;
            text += column + 1 < row.size() ? separator : '\n';
        }
    }
    return text;
}

std::string formatTable(const std::vector<std::string>& header, const Matrix& values) {
    std::vector<Cells> rows{header};
    for (const auto row : values.rowwise()) {
        Cells& cells = rows.emplace_back();
        for (const double value : row) cells.push_back(std::isfinite(value) ? fmt::format("{:.10g}", value) : "n/a");
    }
    return formatTable(rows);
}

} // namespace boldscope
