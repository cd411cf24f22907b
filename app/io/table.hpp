#pragma once

#include "app/io/text.hpp"
#include "compute/core/linear_algebra.hpp"

namespace boldscope {

/// A table as programs and spreadsheets save them: any common separator, quotes, empty rows, and lines above the
/// header.
struct Table {
    std::vector<std::string> header;      ///< empty if there is none
    std::vector<std::string> aboveHeader; ///< the line before it, which was taken for a title
    std::vector<std::string> units;       ///< If a row under the header gives a column's unit, it is here.
    std::vector<std::vector<std::string>> rows;
    /// A column has −1 here, or the row of a number whose mark may be for decimals or for thousands.
    std::vector<Index> groupedRows;
    std::vector<int> lines; ///< where each row stands in the file, from 1
    bool decimalComma = false;

    Index size() const { return std::ssize(rows); }
    Index width() const { return std::ssize(rows.empty() ? header : rows[0]); }
    /// Ignores case, and takes spaces and hyphens for underscores. −1 if there is none.
    int find(const std::string& name) const;
    /// Empty, n/a, NA or NaN.
    bool missing(Index row, Index column) const;
    std::optional<double> tryNumber(Index row, Index column) const;
    /// Refuses anything else, by line and value.
    double number(Index row, Index column) const;
    Vector numbers(Index column) const;
};

Table parseTable(const std::string& text);

/// Tab-separated, with n/a for NaN.
std::string formatTable(const std::vector<std::string>& header, const Matrix& values);
std::string formatTable(const std::vector<std::vector<std::string>>& rows, char separator = '\t');

} // namespace boldscope
