#include "app/analysis/designs.hpp"
#include "app/io/design_file.hpp"
#include "app/io/labels.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <numeric>
#include <set>

namespace boldscope {
namespace {

Index observationsOf(const Run& maps, const Settings& settings) {
    if (settings.test != "paired") return maps.scans;
    if (maps.scans % 2 != 0)
        throw InputError(fmt::format("a paired test needs an even number of maps, not {}", maps.scans), "test");
    const Index pairs = maps.scans / 2;
    const auto labels = labelsOf(maps.files);
    for (Index i = 0; i < pairs && std::ssize(maps.files) == maps.scans; ++i) {
        if (!labels[i].contradicts(labels[i + pairs], "sub")) continue;
        throw InputError(
            fmt::format("{} would be paired with {}; give all maps of one condition first, and then the other's",
                        maps.files[i].string(), maps.files[i + pairs].string()),
            "test");
    }
    return pairs;
}

constexpr std::array identityColumns{"participant_id", "participantid", "participant", "subject_id", "subjectid",
                                     "subject",        "subj_id",       "subjid",      "subj",       "sub_id",
                                     "subid",          "sub",           "id"};

int identityColumnOf(const Table& table) {
    const auto* const name =
        std::ranges::find_if(identityColumns, [&](const char* one) { return table.find(one) >= 0; });
    return name == identityColumns.end() ? -1 : table.find(*name);
}

/// For what goes by the maps' order. A shell sorts 10 before 2, which a table seldom does.
Fact orderOf(const Run& maps, const std::string& what) {
    const bool sortedAsText =
        std::ranges::is_sorted(maps.files) && !std::ranges::is_sorted(maps.files, naturallyBefore);
    return {what, "go by the order of the maps",
            sortedAsText ? "which is that of their names as text, with 10 before 2" : "as given", sortedAsText};
}

void noteRepeatedSubjects(const Run& maps, Facts& facts) {
    std::set<std::string> seen;
    for (const BidsName& labels : labelsOf(maps.files)) {
        if (const std::string subject = labels.value("sub"); !subject.empty() && !seen.insert(subject).second) {
            facts.push_back({"Subject " + subject, "has several maps", "the test takes them as independent", true});
            return;
        }
    }
}

/// The row of each observation: by participant_id where there is one, and else in order.
std::vector<Index> rowsOfSubjects(const Table& table, const Run& maps, Index observations, Facts& facts) {
    const int identity = identityColumnOf(table);
    if (identity < 0 && table.aboveHeader.size() == table.header.size() &&
        identityColumnOf({.header = table.aboveHeader}) >= 0)
        refuse("has a row of units or notes under its header; remove that row");
    if (identity < 0 || std::ssize(maps.files) != maps.scans) {
        if (table.size() != observations) refuse("has {} rows for {} subjects", table.size(), observations);
        facts.push_back(orderOf(maps, "Covariates"));
        std::vector<Index> rows(observations);
        std::iota(rows.begin(), rows.end(), 0);
        return rows;
    }
    std::vector<std::string> identifiers;
    for (const auto& cells : table.rows) identifiers.push_back(cells[identity]);
    auto rows = identify({maps.files.begin(), maps.files.begin() + observations}, identifiers);
    for (Index i = 0; i < observations; ++i) {
        if (rows[i] >= 0) continue;
        refuse("has no single {} for {}; put each subject's in its map's name or folder, or remove that column to take "
               "the rows in order",
               table.header[identity], maps.files[i].string());
    }
    facts.push_back({"Covariates", "matched to the maps' names", table.header[identity]});
    return rows;
}

/// A column of numbers as it is, and one of words as an indicator for each but the first.
void addCovariate(Design& design, const Table& table, const std::vector<Index>& rows, Index column) {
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
    std::set<std::string> levels;
    for (const Index row : rows) levels.insert(lowered(table.rows[row][column]));
    levels.erase(levels.begin());
    for (const std::string& level : levels) {
        addCentred(fmt::format("{}_{}", name, level),
                   [&](Index row) { return lowered(table.rows[row][column]) == level ? 1 : 0; });
    }
}

void addCovariates(Design& design, const Run& maps, const Settings& settings, Facts& facts) {
    const Table table = parseTable(readText(settings.covariates));
    const auto rows = rowsOfSubjects(table, maps, design.matrix.rows(), facts);
    for (Index column = 0; column < table.width(); ++column) {
        const bool wanted = settings.covariateColumns.empty()
                                ? table.header.empty() || !table.header[column].empty()
                                : std::ranges::count(splitList(settings.covariateColumns, ","), column,
                                                     [&](const auto& name) { return table.find(name); }) > 0;
        if (wanted && column != identityColumnOf(table)) addCovariate(design, table, rows, column);
    }
    for (const std::string& name : splitList(settings.covariateColumns, ",")) {
        if (table.find(name) < 0) refuse("has no column '{}'", name);
    }
}

Contrast singleColumn(const std::string& name) { return {name, false, {name}, Matrix::Ones(1, 1)}; }

void useGivenDesign(Designs& designs, const Path& path, Index observations) {
    const DesignFile file = readDesignFile(path);
    if (file.design.matrix.rows() != observations)
        refuse("{}: has {} rows for {} maps", path.string(), file.design.matrix.rows(), observations);
    for (const std::string& name : file.design.names) {
        if (std::ranges::count(identityColumns, lowered(name)) > 0)
            refuse("{}: would fit '{}' as a regressor; remove it, or give the table with --covariates", path.string(),
                   name);
    }
    designs.runs[0] = file.design;
    designs.files.push_back(path);
    designs.defaultContrasts = file.contrasts;
    if (file.contrasts.empty() && file.design.find("mean") >= 0) designs.defaultContrasts = {singleColumn("mean")};
    if (designs.defaultContrasts.empty())
        std::ranges::transform(file.design.names, std::back_inserter(designs.defaultContrasts), singleColumn);
}

} // namespace

Designs designGroup(const Run& maps, const Settings& settings) {
    const Index count = observationsOf(maps, settings);
    Designs designs{{Design(count)}};
    Design& design = designs.runs[0];
    if (!settings.designs.empty()) {
        concerning("design", [&] { useGivenDesign(designs, settings.designs[0], count); });
    } else if (settings.test == "two-sample") {
        const Index first = settings.split.value_or(count / 2);
        if (first >= count || (!settings.split && count % 2 != 0)) {
            throw InputError(fmt::format("say with --split how many of the {} maps are the first group", count),
                             "split");
        }
        Vector inFirst = Vector::Zero(count);
        inFirst.head(first).setOnes();
        design.add("first", Role::Task, inFirst);
        design.add("second", Role::Task, Vector::Ones(count) - inFirst);
        designs.defaultContrasts = {{"difference", false, design.names, Eigen::RowVector2d(1, -1)}};
    } else {
        design.add(settings.test == "paired" ? "difference" : "mean", Role::Task, Vector::Ones(count));
        designs.defaultContrasts = {singleColumn(design.names[0])};
    }
    if (!settings.covariates.empty()) {
        concerning("covariates",
                   [&] { about(settings.covariates, [&] { addCovariates(design, maps, settings, designs.facts); }); });
    } else if (!settings.covariateColumns.empty()) {
        throw InputError("--covariate-columns needs the table that has them; give it with --covariates", "covariates");
    }
    if (!settings.designs.empty() || settings.test == "two-sample")
        designs.facts.push_back(orderOf(maps, "The design's rows"));
    if (settings.designs.empty() && settings.test == "one-sample") {
        requireOneKind(maps.files, "contrast", "give the maps of one contrast, or compare two with --test paired");
        noteRepeatedSubjects(maps, designs.facts);
    }
    designs.facts.push_back({"Design", fmt::format("{} columns for {} observations", design.names.size(), count),
                             settings.designs.empty() ? settings.test : "as given"});
    return designs;
}

Buffer<float> groupSeries(const Run& maps, const Mask& mask, const Settings& settings) {
    const Index count = observationsOf(maps, settings);
    auto series = hostBuffer(count, mask.size());
    parallelFor(count, [&](Index row) {
        const float* own = maps.volumes.scans.row(row);
        const float* pair = count < maps.scans ? maps.volumes.scans.row(row + count) : nullptr;
        std::ranges::transform(mask.voxels, series.row(row),
                               [&](int voxel) { return own[voxel] - (pair != nullptr ? pair[voxel] : 0); });
    });
    return series;
}

} // namespace boldscope
