#include "app/steps/design_group.hpp"

#include "app/io/design_file.hpp"
#include "app/steps/covariates.hpp"
#include "app/study/labels.hpp"
#include "compute/core/error.hpp"

#include <ranges>
#include <set>

namespace boldscope {
namespace {

constexpr std::array testNames{"one-sample", "two-sample", "paired"};

void noteRepeatedSubjects(const Run& maps, Facts& facts) {
    std::set<std::string> seen;
    for (const BidsName& labels : labelsOf(maps.files)) {
        if (const std::string subject = labels.value("sub"); !subject.empty() && !seen.insert(subject).second) {
            facts.push_back({"Subject " + subject, "has several maps", "the test takes them as independent", true,
                             "blocks", Urgency::Grave});
            return;
        }
    }
}

/// Returns the size of the first of two groups where the files show it: they are two 4-D files, or their folders or
/// names change once, apart from their numbers.
std::optional<Index> splitShownBy(Sources& sources, const Run& maps) {
    if (std::ssize(maps.files) != maps.scans())
        return maps.files.size() == 2 ? std::optional(readHeader(sources, maps.files[0], HeaderForm::Sform).volumes)
                                      : std::nullopt;
    const auto folderOf = [](const Path& file) { return absoluteOf(file).parent_path().string(); };
    const auto lettersOf = [](const Path& file) {
        std::string letters = lowered(absoluteOf(file));
        std::erase_if(letters, [](char letter) { return letter >= '0' && letter <= '9'; });
        return letters;
    };
    for (const auto& keyOf : std::array<std::string (*)(const Path&), 2>{folderOf, lettersOf}) {
        const auto keys = maps.files | std::views::transform(keyOf) | std::ranges::to<std::vector>();
        auto groups = std::views::chunk_by(keys, std::equal_to<>());
        if (std::ranges::distance(groups) == 2) return std::ssize(groups.front());
    }
    return std::nullopt;
}

/// Returns for each file the words of its path that not all of the files have, which are what names its subject.
std::vector<std::set<std::string>> ownWordsOf(std::span<const Path> files) {
    std::vector<std::set<std::string>> words;
    std::map<std::string, std::size_t> counts;
    for (const Path& file : files) {
        words.emplace_back(std::from_range, splitList(lowered(absoluteOf(file)), "/_-. "));
        for (const std::string& word : words.back()) ++counts[word];
    }
    for (auto& own : words) std::erase_if(own, [&](const std::string& word) { return counts[word] == files.size(); });
    return words;
}

/// A map is paired wrongly if its name gives another subject than its partner's, or suits another map better.
void requireRightPartners(const std::vector<Path>& files) {
    const std::size_t pairs = files.size() / 2;
    const auto labels = labelsOf(files);
    const auto firsts = ownWordsOf(std::span(files).first(pairs));
    const auto seconds = ownWordsOf(std::span(files).last(pairs));
    for (std::size_t i = 0; i < pairs; ++i) {
        const Path folder = files[i].parent_path();
        const bool hasFolderOfTwo = pairs > 2 && std::ranges::count(files, folder, &Path::parent_path) == 2;
        const bool suitsAnother = firsts[i] != seconds[i] && std::ranges::contains(seconds, firsts[i]);
        if (!labels[i].contradicts(labels[i + pairs], "sub") && !suitsAnother &&
            !(hasFolderOfTwo && files[i + pairs].parent_path() != folder))
            continue;
        throw InputError(
            fmt::format("{} would be paired with {}; give all maps of one condition first, and then the other's",
                        files[i].string(), files[i + pairs].string()),
            "test");
    }
}

/// Returns the number of the design's rows, which under a paired test are pairs of maps.
Index observationsOf(Sources& sources, const Run& maps, GroupTest test) {
    if (test != GroupTest::Paired) return maps.scans();
    if (maps.scans() % 2 != 0)
        throw InputError(fmt::format("a paired test needs an even number of maps, not {}", maps.scans()), "test");
    if (const auto first = splitShownBy(sources, maps); first && 2 * *first != maps.scans()) {
        throw InputError(fmt::format("a paired test needs as many maps of each condition, and these are {} and {}",
                                     *first, maps.scans() - *first),
                         "test");
    }
    if (std::ssize(maps.files) == maps.scans()) requireRightPartners(maps.files);
    return maps.scans() / 2;
}

Index firstGroupOf(StepContext& context, const Run& maps, std::optional<int> given) {
    const auto shown = splitShownBy(context.sources(), maps);
    const Index first = given ? *given : shown.value_or(maps.scans());
    if (first >= maps.scans())
        throw InputError(fmt::format("say with --split how many of the {} maps are the first group", maps.scans()),
                         "split");
    const bool disagrees = shown && shown != first;
    const std::string source =
        disagrees ? fmt::format("--split, though the files' names change after {}", *shown) : "--split";
    context.facts().push_back({"Groups", fmt::format("{} and {} maps", first, maps.scans() - first),
                               given ? source : "the files' folders or names", disagrees, "split", Urgency::Grave});
    return first;
}

Fact describeBlocks(const Designs& designs, const std::string& source) {
    const bool modelled = extendBasis(orthonormal(designs.runs[0].matrix), indicatorsOf(designs.blocks)).cols() == 0;
    return {"Blocks", std::to_string(countOf(designs.blocks)),
            modelled ? source : source + "; the design gives them no means, so only perm- thresholds allow for them",
            !modelled, "blocks"};
}

Contrast singleColumn(const std::string& name) { return {name, false, {name}, Matrix::Ones(1, 1)}; }

void useGivenDesign(Sources& sources, Designs& designs, const Path& path, Index observations) {
    const DesignFile file = readDesignFile(sources, path);
    if (file.design.matrix.rows() != observations)
        refuse("{}: has {} rows for {} maps", path.string(), file.design.matrix.rows(), observations);
    for (const std::string& name : file.design.names) {
        if (namesSubjects(name))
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
         .help = "How many maps the first group of a two-sample test has. Unset: as their folders or names show.",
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
    const Index count = observationsOf(context.sources(), maps, test);
    Designs designs{{Design(count)}};
    Design& design = designs.runs[0];
    if (!given.files.empty()) {
        withParameter("design", [&] { useGivenDesign(context.sources(), designs, given.files[0], count); });
    } else if (test == GroupTest::TwoSample) {
        const Index first = firstGroupOf(context, maps, split);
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
    if (!given.files.empty() || test == GroupTest::TwoSample) facts.push_back(noteOnOrder(maps, "The design's rows"));
    if (given.files.empty() && test == GroupTest::OneSample) {
        requireOneKind(maps.files, "contrast", "give the maps of one contrast, or compare two with --test paired");
        if (designs.blocks.empty()) noteRepeatedSubjects(maps, facts);
    }
    facts.push_back({"Design", fmt::format("{} columns for {} observations", design.names.size(), count),
                     given.files.empty() ? testName() : "as given"});
    return designs;
}

} // namespace boldscope
