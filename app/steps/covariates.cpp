#include "app/steps/covariates.hpp"

#include "app/study/labels.hpp"
#include "compute/core/error.hpp"

#include <numeric>
#include <regex>
#include <set>

namespace boldscope {
namespace {

/// These names come in the order in which they are trusted.
constexpr std::array identityColumns{"participant_id", "participantid", "participant", "subject_id", "subjectid",
                                     "subject",        "subj_id",       "subjid",      "subj",       "sub_id",
                                     "subid",          "sub",           "id"};

std::vector<Index> rowsNamedIn(const Table& table, Index column, const Run& maps, Index observations) {
    std::vector<std::string> identifiers;
    for (const auto& cells : table.rows) identifiers.push_back(cells[column]);
    return identify({maps.files.begin(), maps.files.begin() + observations}, identifiers);
}

std::set<std::string> levelsOf(const Table& table, const std::vector<Index>& rows, Index column) {
    std::set<std::string> levels;
    for (const Index row : rows) levels.insert(lowered(table.rows[row][column]));
    return levels;
}

/// Says whether a column of distinct values counts through large whole numbers without a gap, as no measurement does.
bool holdsSerialNumbers(const Table& table, Index column) {
    constexpr double leastSerial = 100;
    const Vector values =
        Vector::NullaryExpr(table.size(), [&](Index row) { return table.tryNumber(row, column).value_or(0); });
    return table.size() > 3 && values.minCoeff() >= leastSerial && values == values.array().floor().matrix() &&
           values.maxCoeff() - values.minCoeff() + 1 == static_cast<double>(table.size());
}

/// Labs have their own names for this column, so it is also known by holding a different map's label in every row.
int identityColumnOf(const Table& table, const DesignGroup& step, const Run& maps, Index observations) {
    for (const char* name : identityColumns) {
        if (table.find(name) >= 0) return table.find(name);
    }
    std::vector<Index> all(table.size());
    std::ranges::iota(all, 0);
    const auto chosen = splitList(step.covariateColumns + "," + step.blocksColumn, ",");
    for (int column = 0; column < std::ssize(table.header); ++column) {
        const std::string& name = table.header[column];
        const bool isChosen = std::ranges::count(chosen, column, [&](const auto& one) { return table.find(one); }) > 0;
        if (name.empty() || isChosen || levelsOf(table, all, column).size() < all.size()) continue;
        if (namesSubjects(name)) return column;
        const bool labelsMaps = std::ssize(maps.files) == maps.scans() &&
                                !std::ranges::contains(rowsNamedIn(table, column, maps, observations), -1);
        if (labelsMaps && !table.tryNumber(0, column)) return column;
        if (!labelsMaps && !holdsSerialNumbers(table, column)) continue;
        refuse("'{}' could be the subjects' numbers or a covariate; name it participant_id, or choose the covariates "
               "with --covariate-columns",
               name);
    }
    return -1;
}

/// Returns the row of each observation: by the column that identifies subjects where there is one, and else in order.
std::vector<Index> rowsOfSubjects(const Table& table, const Run& maps, Index observations, int identity, Facts& facts) {
    if (identity < 0 && table.aboveHeader.size() == table.header.size() &&
        std::ranges::any_of(table.aboveHeader, namesSubjects))
        refuse("has a row of units or notes under its header, or a first row with a value that is no number; mend that "
               "row");
    if (identity < 0 || std::ssize(maps.files) != maps.scans()) {
        if (table.size() != observations) refuse("has {} rows for {} subjects", table.size(), observations);
        facts.push_back(noteOnOrder(maps, "Covariates"));
        std::vector<Index> rows(observations);
        std::iota(rows.begin(), rows.end(), 0);
        return rows;
    }
    auto rows = rowsNamedIn(table, identity, maps, observations);
    for (Index i = 0; i < observations; ++i) {
        if (rows[i] >= 0) continue;
        refuse("has no single {} for {}; put each subject's in its map's name or folder, or remove that column to take "
               "the rows in order",
               table.header[identity], maps.files[i].string());
    }
    facts.push_back({"Covariates", "matched to the maps' names", table.header[identity]});
    return rows;
}

/// A number with a sign of currency before it or a unit after it, such as DICOM's age 025Y.
struct Quantity {
    double value = 0;
    std::string unit;
};

std::optional<Quantity> quantityIn(const std::string& cell) {
    static const std::regex pattern(R"((\$|€|£|)\s*([-+]?[0-9]+(?:\.[0-9]+)?)\s*([^0-9.,]*))");
    std::smatch match;
    if (cell.size() > 40 || !std::regex_match(cell, match, pattern)) return std::nullopt;
    std::string unit = lowered(match.str(1) + match.str(3));
    if (unit.size() > 2 && unit.ends_with('s')) unit.pop_back(); // A year and years are one unit.
    return Quantity{.value = parseNumber(match[2]).value_or(0), .unit = unit};
}

/// Adds a column of numbers as it is, and one of words as an indicator for each but the first.
void addCovariate(Design& design, const Table& table, const std::vector<Index>& rows, Index column, Facts& facts) {
    constexpr std::size_t mostNumberedLevels = 4;
    const std::string name = table.header.empty() ? fmt::format("covariate{}", column + 1) : table.header[column];
    const auto addCentred = [&](const std::string& label, const std::function<double(Index)>& valueOf) {
        Vector values(rows.size());
        std::ranges::transform(rows, values.begin(), valueOf);
        if (values.minCoeff() < values.maxCoeff()) design.add(label, Role::Confound, values.array() - values.mean());
    };
    for (const Index row : rows) {
        if (table.missing(row, column)) refuse("line {}: {} is missing", table.lines[row], name);
    }
    if (std::ranges::any_of(rows, [&](Index row) { return table.tryNumber(row, column).has_value(); })) {
        addCentred(name, [&](Index row) { return table.number(row, column); });
        return;
    }
    const auto quantityOf = [&](Index row) { return quantityIn(table.rows[row][column]).value_or(Quantity{}); };
    const std::string unit = quantityOf(rows[0]).unit;
    if (!unit.empty() && std::ranges::all_of(rows, [&](Index row) { return quantityOf(row).unit == unit; })) {
        addCentred(name, [&](Index row) { return quantityOf(row).value; });
        facts.push_back({"Covariate " + name, "numbers", fmt::format("each has the unit '{}'", unit)});
        return;
    }
    std::set<std::string> levels = levelsOf(table, rows, column);
    const bool allNumbered = std::ranges::all_of(levels, [](const std::string& level) {
        return level.find_first_of("0123456789$") == 0 || level.starts_with("€") || level.starts_with("£");
    });
    static const std::regex separated(R"((\$|€|£|)[0-9]+(([ ,.:']|’)[0-9]+)+[^0-9]*)");
    const auto isSeparated = [](const std::string& level) { return std::regex_match(level.substr(0, 40), separated); };
    if ((levels.size() > 2 && std::ranges::all_of(levels, isSeparated)) ||
        (levels.size() > mostNumberedLevels && (allNumbered || 2 * levels.size() > rows.size()))) {
        refuse("{} has {} different values, such as '{}', that are neither plain numbers nor likely categories; "
               "save them as numbers without units or separators, or leave it out with --covariate-columns",
               name, levels.size(), table.rows[rows[0]][column]);
    }
    levels.erase(levels.begin());
    for (const std::string& level : levels) {
        addCentred(fmt::format("{}_{}", name, level),
                   [&](Index row) { return lowered(table.rows[row][column]) == level ? 1 : 0; });
    }
}

Grouping blocksIn(const Table& table, const std::vector<Index>& rows, const std::string& name) {
    const int column = table.find(name);
    if (column < 0) refuse("has no column '{}'", name);
    std::vector<std::string> labels;
    for (const Index row : rows) {
        if (table.missing(row, column)) refuse("line {}: {} is missing", table.lines[row], name);
        const auto number = table.tryNumber(row, column);
        labels.push_back(number ? numberText(*number) : lowered(table.rows[row][column]));
    }
    return groupingOf(labels);
}

} // namespace

bool namesSubjects(const std::string& column) {
    const std::string name = lowered(column);
    return std::ranges::contains(identityColumns, name) || column.ends_with("ID") || column.ends_with("Id") ||
           name.ends_with("_id") || name.ends_with(" id") ||
           std::ranges::contains(std::array{"pid", "sid", "rid", "eid", "ptid", "patient"}, name);
}

Fact noteOnOrder(const Run& maps, const std::string& what) {
    const bool sortedAsText =
        std::ranges::is_sorted(maps.files) && !std::ranges::is_sorted(maps.files, naturallyBefore);
    return {what,
            "go by the order of the maps",
            sortedAsText ? "which is that of their names as text, with 10 before 2" : "as given",
            sortedAsText,
            "#design",
            Urgency::Grave};
}

void addCovariates(Designs& designs, const DesignGroup& step, const Run& maps, const Table& table, Facts& facts) {
    Design& design = designs.runs[0];
    const int identity = identityColumnOf(table, step, maps, design.matrix.rows());
    const auto rows = rowsOfSubjects(table, maps, design.matrix.rows(), identity, facts);
    const bool hasBlocks = !step.blocksColumn.empty();
    if (hasBlocks) designs.blocks = withParameter("blocks", [&] { return blocksIn(table, rows, step.blocksColumn); });
    if (lowered(step.covariateColumns) == noCovariates && table.find(noCovariates) < 0) return;
    const auto names = splitList(step.covariateColumns, ",");
    for (Index column = 0; column < table.width(); ++column) {
        const bool unasked = (table.header.empty() || !table.header[column].empty()) &&
                             !(hasBlocks && column == table.find(step.blocksColumn));
        const bool wanted =
            names.empty() ? unasked
                          : std::ranges::count(names, column, [&](const auto& name) { return table.find(name); }) > 0;
        if (wanted && column != identity) addCovariate(design, table, rows, column, facts);
    }
    for (const std::string& name : names) {
        if (table.find(name) < 0) refuse("has no column '{}'", name);
    }
}

} // namespace boldscope
