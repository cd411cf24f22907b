#pragma once

#include <optional>
#include <string>
#include <vector>

// The first half of reading a table: its text becomes lines of cells.
namespace boldscope {

/// One line of a table that is not empty.
struct TableLine {
    std::vector<std::string> cells; ///< Empty ones at the end are left out.
    int number = 0;                 ///< It counts from 1.

    /// Says whether any cell is a number, with either decimal mark.
    bool holdsNumber() const;
};

/// The lines of a table, and what parts their cells.
struct TableLines {
    std::vector<TableLine> lines;
    char separator = '\t';
};

/// Splits a text at the first of the usual separators that splits most lines. Throws an InputError at once if it has
/// too many cells.
TableLines splitTable(const std::string& text);

/// Returns the number in a cell, if it holds one.
std::optional<double> numberInCell(std::string cell, bool decimalComma);

} // namespace boldscope
