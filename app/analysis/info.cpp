#include "app/analysis/info.hpp"

#include "app/analysis/designs.hpp"
#include "app/io/design_file.hpp"
#include "app/io/events.hpp"
#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <regex>

namespace boldscope {
namespace {

void describeEvents(const std::vector<Event>& events, Facts& facts) {
    std::map<std::string, std::array<double, 3>> conditions;
    for (const Event& event : events) {
        auto& [count, onsets, durations] = conditions[event.condition];
        count += 1;
        onsets += event.onsetSeconds;
        durations += event.durationSeconds;
    }
    for (const auto& [name, sums] : conditions) {
        facts.push_back({"Condition", name,
                         fmt::format("{} events; mean onset {:.6g} s, mean duration {:.6g} s", sums[0],
                                     sums[1] / sums[0], sums[2] / sums[0])});
    }
}

Facts describeTable(const Path& path) {
    const std::string text = about(path, [&] { return readText(path); });
    if (path.extension() == ".mat" || path.extension() == ".con") {
        const DesignFile file = readDesignFile(Path(path).replace_extension(".mat"));
        Facts facts{{"Design", fmt::format("{} rows, {} columns", file.design.matrix.rows(), file.design.matrix.cols()),
                     "FSL's format"}};
        for (const Contrast& contrast : file.contrasts)
            facts.push_back({"Contrast", contrast.name, "the .con file beside it"});
        return facts;
    }
    return about(path, [&] {
        const Table table = parseTable(text);
        Facts facts{{"Table", fmt::format("{} rows, {} columns", table.size(), table.width()),
                     table.header.empty() ? "no header" : "with a header"}};
        if (table.find("onset") < 0 && !(table.header.empty() && table.width() == 3)) {
            if (!table.header.empty())
                facts.push_back({"Columns", fmt::to_string(fmt::join(table.header, ", ")), "the header"});
            return facts;
        }
        const EventTable events = parseEvents(text, "task");
        checkEvents(events.events, std::numeric_limits<double>::infinity());
        describeEvents(events.events, facts);
        for (const std::string& assumption : events.assumptions)
            facts.push_back({"Events", assumption, "assumed", true});
        return facts;
    });
}

} // namespace

Facts describeFile(const Path& path, Settings settings) {
    if (!isImagePath(path) && !std::filesystem::is_directory(path)) return describeTable(path);
    settings.inputs = {path};
    const bool isMap = isImagePath(path) && readHeader(path, settings.orientation).volumes == 1;
    settings.job = isMap ? Job::Threshold : Job::Analyze;
    Loaded loaded = inspect(settings);
    readRuns(loaded, settings.job, {});
    Facts facts = loaded.facts;
    const Run& run = loaded.runs[0];
    if (const auto& found = run.header.distribution) {
        constexpr std::array kinds{"z", "t", "F"};
        facts.push_back(
            {"Statistic", kinds.at(static_cast<std::size_t>(found->kind)),
             found->dof > 0 ? fmt::format("the header, with {} degrees of freedom", found->dof) : "the header"});
    }
    if (isMap) return facts;
    for (const Path& file : run.sidecar.files) facts.push_back({"Sidecar", file.filename(), file.parent_path()});
    try {
        const ScanPlans plans = planScans(loaded, {run.header}, settings);
        facts.insert(facts.end(), plans.facts.begin(), plans.facts.end());
        const Designs designs = designRuns(loaded, plans, settings);
        facts.insert(facts.end(), designs.facts.begin(), designs.facts.end());
        describeEvents(designs.events[0], facts);
    } catch (const InputError& error) {
        facts.push_back({"Problem", error.what(), "--" + error.parameter(), true});
    }
    return facts;
}

Job jobFor(const std::vector<std::string>& inputs) {
    const auto files = imageFiles(inputs);
    if (readHeader(files[0], "sform").volumes > 1) return Job::Analyze;
    if (files.size() == 1) return Job::Threshold;
    static const std::regex effectName("effect|contrast|^con_|^beta_|cope", std::regex::icase);
    return std::regex_search(stemOf(files[0]), effectName) ? Job::Group : Job::Analyze;
}

} // namespace boldscope
