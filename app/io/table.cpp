#include "app/io/table.hpp"

#include "compute/core/error.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <csv.h>

namespace boldscope {
namespace {

using Cells = std::vector<std::string>;

struct Line {
    Cells cells; ///< without empty ones at the end
    int number;
};

std::vector<Line> splitLines(const std::string& text, char separator) {
    struct State {
        std::vector<Line> lines;
        Cells cells;
        int number = 1;
        char separator;
    } state{.separator = separator};
    const auto onCell = [](void* cell, std::size_t length, void* data) {
        auto& own = *static_cast<State*>(data);
        std::string value = length == 0 ? "" : trimmed({static_cast<const char*>(cell), length});
        if (!value.empty() || own.separator != ' ') own.cells.push_back(std::move(value));
    };
    const auto onLine = [](int /*terminator*/, void* data) {
        auto& own = *static_cast<State*>(data);
        while (!own.cells.empty() && own.cells.back().empty()) own.cells.pop_back();
        if (!own.cells.empty()) own.lines.push_back({std::exchange(own.cells, {}), own.number});
        ++own.number;
    };
    csv_parser parser{};
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, separator);
    csv_set_space_func(&parser, [](unsigned char) { return 0; });
    const std::string source = separator == ' ' ? boost::replace_all_copy(text, "\t", " ") : text;
    csv_parse(&parser, source.data(), source.size(), onCell, onLine, &state);
    csv_fini(&parser, onCell, onLine, &state);
    csv_free(&parser);
    return state.lines;
}

std::optional<double> numberIn(std::string cell, bool decimalComma) {
    if (decimalComma) std::ranges::replace(cell, ',', '.');
    return parseNumber(cell);
}

bool isMissing(const std::string& text) {
    const std::string cell = lowered(text);
    return cell.empty() || cell == "n/a" || cell == "na" || cell == "nan" || cell == "#n/a";
}

bool holdsNumber(const Line& line) {
    return std::ranges::any_of(line.cells, [](const std::string& cell) { return numberIn(cell, true).has_value(); });
}

/// The first of the usual separators that splits most lines. With decimal commas, a comma splits one column of numbers
/// too, but not its header.
std::pair<std::vector<Line>, char> bestSplit(const std::string& text) {
    for (const char separator : {'\t', ';', '|', ',', ' '}) {
        if (text.find(separator) == std::string::npos) continue;
        auto lines = splitLines(text, separator);
        const auto split = std::ranges::count_if(lines, [](const Line& line) { return line.cells.size() > 1; });
        const auto numeric = std::ranges::count_if(lines, holdsNumber);
        if (split == 0 || 2 * split <= std::max<Index>(numeric, 1) || (numeric == 0 && lines.back().cells.size() == 1))
            continue;
        const auto splitNumbers = [](const Line& line) { return line.cells.size() > 1 && holdsNumber(line); };
        if (separator == ' ' && std::ranges::none_of(lines, splitNumbers)) continue;
        if (separator == ',' && std::ranges::any_of(lines, [](const Line& line) {
                return line.cells.size() > 1 && splitList(line.cells[1], " \t").size() == 2 &&
                       std::ranges::all_of(splitList(line.cells[1], " \t"),
                                           [](const auto& part) { return parseNumber(part).has_value(); });
            })) {
            continue; // "1,5 2,5"
        }
        return {std::move(lines), separator};
    }
    return {splitLines(text, '\t'), '\t'};
}

std::string comparable(const std::string& name) {
    std::string key = lowered(composed(name));
    std::ranges::replace_if(
        key, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
    return key;
}

void chooseDecimalMark(Table& table) {
    const std::string* withPoint = nullptr;
    const std::string* withComma = nullptr;
    for (const Cells& row : table.rows) {
        for (const std::string& cell : row) {
            if (cell.find('.') != std::string::npos && parseNumber(cell)) withPoint = &cell;
            if (cell.find(',') != std::string::npos && numberIn(cell, true)) withComma = &cell;
        }
    }
    // With both, "1,500" may be one and a half or fifteen hundred, and is refused where it is needed.
    table.decimalComma = withComma != nullptr && withPoint == nullptr;
}

} // namespace

int Table::find(const std::string& name) const {
    const auto found = std::ranges::find(header, comparable(name), comparable);
    return found == header.end() ? -1 : static_cast<int>(found - header.begin());
}

bool Table::missing(Index row, Index column) const { return isMissing(rows[row][column]); }

std::optional<double> Table::tryNumber(Index row, Index column) const {
    return numberIn(rows[row][column], decimalComma);
}

double Table::number(Index row, Index column) const {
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
    const std::string plain = boost::replace_all_copy(composed(text), "\r\n", "\n");
    std::vector<Line> lines;
    char separator = 0;
    std::tie(lines, separator) = bestSplit(plain);
    if (lines.empty()) refuse("is empty");
    std::erase_if(lines, [](const Line& line) { return line.cells[0] == "#" || line.cells[0].starts_with("# "); });
    if (lines.empty()) refuse("has nothing but comments");

    // The header is the widest line without a number that comes before the data; a title is narrower, or comes earlier.
    std::vector<std::size_t> widths;
    for (const Line& line : lines) widths.push_back(line.cells.size());
    const std::size_t usual = quantile(widths, 0.5);
    const auto isData = [&](const Line& line) {
        return holdsNumber(line) && (line.cells.size() >= usual || numberIn(line.cells[0], true));
    };
    // A header or a title may hold a number too. It is the widest line so far, and has words where the last has
    // numbers.
    const auto hasWordsOverNumbers = [&last = lines.back().cells](const Line& line) {
        for (std::size_t i = 0; i < std::min(line.cells.size(), last.size()); ++i) {
            if (numberIn(last[i], true) && !numberIn(line.cells[i], true) && !isMissing(line.cells[i])) return true;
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
    Table table;
    if (header != lines.end() &&
        (data == lines.end() || header->cells.size() >= data->cells.size() || 2 * header->cells.size() > usual)) {
        table.header = header->cells;
        if (header != lines.begin()) table.aboveHeader = header[-1].cells;
    }
    // R's write.table numbers the rows, in a column that the header leaves out.
    if (!table.header.empty() &&
        std::all_of(header + 1, lines.end(),
                    [&](const Line& line) {
                        return line.cells.size() == table.header.size() + 1 &&
                               line.cells[0] == std::to_string(&line - &*header);
                    }) &&
        header + 1 != lines.end() && separator != ',') {
        table.header.insert(table.header.begin(), "");
    }
    const std::size_t width = table.header.empty() ? usual : table.header.size();
    for (auto line = table.header.empty() ? data : header + 1; line != lines.end(); ++line) {
        if (line->cells.size() > width) {
            refuse("line {} has {} values where {} are expected{}", line->number, line->cells.size(), width,
                   separator == ',' ? "; with decimal commas, separate the columns by tabs or semicolons" : "");
        }
        if (line->cells == table.header) continue;
        if (Index(width) * table.size() > 64'000'000) refuse("has more than 64 million cells");
        line->cells.resize(width);
        table.rows.push_back(std::move(line->cells));
        table.lines.push_back(line->number);
    }
    chooseDecimalMark(table);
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
