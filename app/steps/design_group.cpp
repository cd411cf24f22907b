#include "app/steps/design_group.hpp"

#include "app/io/design_file.hpp"
#include "app/study/labels.hpp"
#include "compute/core/error.hpp"

#include <numeric>
#include <set>

namespace boldscope {
namespace {

constexpr std::array testNames{"one-sample", "two-sample", "paired"};

/// Returns the number of the design's rows, which under a paired test are pairs of maps.
Index observationsOf(const Run& maps, GroupTest test) {
    if (test != GroupTest::Paired) return maps.scans();
    if (maps.scans() % 2 != 0)
        throw InputError(fmt::format("a paired test needs an even number of maps, not {}", maps.scans()), "test");
    const Index pairs = maps.scans() / 2;
    const auto labels = labelsOf(maps.files);
    for (Index i = 0; i < pairs && std::ssize(maps.files) == maps.scans(); ++i) {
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

/// Notes that something goes by the maps' order. A shell sorts 10 before 2, which a table seldom does.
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

/// Returns the row of each observation: by participant_id where there is one, and else in order.
std::vector<Index> rowsOfSubjects(const Table& table, const Run& maps, Index observations, Facts& facts) {
    const int identity = identityColumnOf(table);
    if (identity < 0 && table.aboveHeader.size() == table.header.size() &&
        identityColumnOf({.header = table.aboveHeader}) >= 0)
        refuse("has a row of units or notes under its header; remove that row");
    if (identity < 0 || std::ssize(maps.files) != maps.scans()) {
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

/// Adds a column of numbers as it is, and one of words as an indicator for each but the first.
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

void addCovariates(Designs& designs, const DesignGroup& step, const Run& maps, const Table& table, Facts& facts) {
    Design& design = designs.runs[0];
    const auto rows = rowsOfSubjects(table, maps, design.matrix.rows(), facts);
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
        if (wanted && column != identityColumnOf(table)) addCovariate(design, table, rows, column);
    }
    for (const std::string& name : names) {
        if (table.find(name) < 0) refuse("has no column '{}'", name);
    }
}

Fact describeBlocks(const Designs& designs, const std::string& source) {
    const bool modelled = extendBasis(orthonormal(designs.runs[0].matrix), indicatorsOf(designs.blocks)).cols() == 0;
    return {"Blocks", std::to_string(countOf(designs.blocks)),
            modelled ? source : source + "; the design gives them no means, so only perm- thresholds allow for them",
            !modelled};
}

Contrast singleColumn(const std::string& name) { return {name, false, {name}, Matrix::Ones(1, 1)}; }

void useGivenDesign(Sources& sources, Designs& designs, const Path& path, Index observations) {
    const DesignFile file = readDesignFile(sources, path);
    if (file.design.matrix.rows() != observations)
        refuse("{}: has {} rows for {} maps", path.string(), file.design.matrix.rows(), observations);
    for (const std::string& name : file.design.names) {
        if (std::ranges::count(identityColumns, lowered(name)) > 0)
            refuse("{}: would fit '{}' as a regressor; remove it, or give the table with --covariates", path.string(),
                   name);
    }
    designs.runs[0] = file.design;
    if (file.fromFeat) designs.blocks = groupingOf(readBlocksBeside(sources, path, observations));
    designs.defaultContrasts = file.contrasts;
    if (file.contrasts.empty() && file.design.find("mean") >= 0) designs.defaultContrasts = {singleColumn("mean")};
    if (designs.defaultContrasts.empty())
        std::ranges::transform(file.design.names, std::back_inserter(designs.defaultContrasts), singleColumn);
}

} // namespace

const char* DesignGroup::testName() const { return testNames.at(static_cast<std::size_t>(test)); }

ParameterTable DesignGroup::table() {
    using enum GroupTest;
    return {
        {.name = "test",
         .label = "Test",
         .field = choiceOf(&DesignGroup::test,
                           {{testNames[0], OneSample}, {testNames[1], TwoSample}, {testNames[2], Paired}}),
         .section = Section::Model,
         .help = "two-sample and paired compare the first maps with the rest, in the order given."},
        {.name = "split",
         .label = "First group",
         .field = fieldOf(&DesignGroup::split),
         .section = Section::Model,
         .unit = "N",
         .help = "How many maps the first group of a two-sample test has. Unset: half.",
         .range = {1, 100000}},
        {.name = "covariates",
         .label = "Covariates",
         .field = fieldOf(&DesignGroup::covariates),
         .section = Section::Model,
         .unit = "FILE",
         .help = "A table with a row per subject: by participant_id in the maps' paths, or without one in order. Its "
                 "columns are centred."},
        {.name = "covariate-columns",
         .label = "Columns",
         .field = fieldOf(&DesignGroup::covariateColumns),
         .section = Section::Model,
         .unit = "LIST",
         .help = "Which columns of the covariates to use, or none; in bids, of participants.tsv. Unset: all but the "
                 "blocks; in bids, none."},
        {.name = "blocks",
         .label = "Blocks",
         .field = fieldOf(&DesignGroup::blocksColumn),
         .section = Section::Model,
         .unit = "COLUMN",
         .help = "The column of the covariates, such as a subject or a family, whose equal values make a block. "
                 "Permutations stay within blocks, or flip them whole. Unset: FSL's design.grp, beside a design.mat."}};
}

Designs DesignGroup::operator()(StepContext& context, const Inputs& inputs, const GivenDesigns& given) const {
    const Run& maps = inputs.runs[0];
    Facts& facts = context.facts();
    const Index count = observationsOf(maps, test);
    Designs designs{{Design(count)}};
    Design& design = designs.runs[0];
    if (!given.files.empty()) {
        withParameter("design", [&] { useGivenDesign(context.sources(), designs, given.files[0], count); });
    } else if (test == GroupTest::TwoSample) {
        const Index first = split.value_or(count / 2);
        if (first >= count || (!split && count % 2 != 0)) {
            throw InputError(fmt::format("say with --split how many of the {} maps are the first group", count),
                             "split");
        }
        Vector inFirst = Vector::Zero(count);
        inFirst.head(first).setOnes();
        design.add("first", Role::Task, inFirst);
        design.add("second", Role::Task, Vector::Ones(count) - inFirst);
        designs.defaultContrasts = {{"difference", false, design.names, Eigen::RowVector2d(1, -1)}};
    } else {
        design.add(test == GroupTest::Paired ? "difference" : "mean", Role::Task, Vector::Ones(count));
        designs.defaultContrasts = {singleColumn(design.names[0])};
    }
    if (!covariates.empty()) {
        const auto add = [&] {
            addCovariates(designs, *this, maps, parseTable(readText(context.sources(), covariates)), facts);
        };
        withParameter("covariates", [&] { withSubject(covariates, add); });
    } else if (!covariateColumns.empty()) {
        throw InputError("--covariate-columns needs the table that has them; give it with --covariates", "covariates");
    } else if (!blocksColumn.empty()) {
        throw InputError("--blocks names a column of the covariates; give that table with --covariates", "covariates");
    }
    if (countOf(designs.blocks) > 1)
        facts.push_back(describeBlocks(designs, blocksColumn.empty() ? "design.grp" : "--blocks"));
    if (!given.files.empty() || test == GroupTest::TwoSample) facts.push_back(orderOf(maps, "The design's rows"));
    if (given.files.empty() && test == GroupTest::OneSample) {
        requireOneKind(maps.files, "contrast", "give the maps of one contrast, or compare two with --test paired");
        if (designs.blocks.empty()) noteRepeatedSubjects(maps, facts);
    }
    facts.push_back({"Design", fmt::format("{} columns for {} observations", design.names.size(), count),
                     given.files.empty() ? testName() : "as given"});
    return designs;
}

} // namespace boldscope
