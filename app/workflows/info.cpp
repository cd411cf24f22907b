#include "app/workflows/info.hpp"

#include "app/io/design_file.hpp"
#include "app/io/event_slips.hpp"
#include "app/io/events.hpp"
#include "app/workflows/first_level.hpp"
#include "app/workflows/group.hpp"
#include "app/workflows/threshold.hpp"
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

Facts describeTable(Sources& sources, const Path& path) {
    const std::string text = withSubject(path, [&] { return readText(sources, path); });
    if (path.extension() == ".mat" || path.extension() == ".con") {
        const DesignFile file = readDesignFile(sources, Path(path).replace_extension(".mat"));
        Facts facts{{"Design", fmt::format("{} rows, {} columns", file.design.matrix.rows(), file.design.matrix.cols()),
                     "FSL's format"}};
        for (const Contrast& contrast : file.contrasts)
            facts.push_back({"Contrast", contrast.name, "the .con file beside it"});
        return facts;
    }
    return withSubject(path, [&] {
        const Table table = parseTable(text);
        Facts facts{{"Table", fmt::format("{} rows, {} columns", table.size(), table.width()),
                     table.header.empty() ? "no header" : "with a header"}};
        const auto isOnset = [](const std::string& name) { return lowered(name).starts_with("onset"); };
        if (std::ranges::none_of(table.header, isOnset) && !(table.header.empty() && table.width() == 3)) {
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

/// Takes the steps that lead to a run's design, as if the run needed no realignment.
void describeModel(Executor& executor, const Settings& settings, const LoadedInputs& loaded,
                   const Node<std::vector<Sidecar>>& sidecars) {
    PreparedRuns runs;
    runs.inputs = loaded.inputs;
    runs.timings = executor.make(TimeScans{}, runs.inputs, sidecars);
    const Node<Motion> still(std::make_shared<const Motion>(Motion{.grid = runs.inputs->runs[0].header()}), {});
    runs.confounds = executor.make(ChooseConfounds{}, runs.inputs, still);
    runs.selections = executor.make(SelectScans{}, runs.inputs, executor.make(SurveyScans{}, runs.inputs, loaded.scans),
                                    still, runs.confounds);
    Facts conditions;
    describeEvents(designRuns(executor, settings, runs)->events[0], conditions);
    for (const Fact& fact : conditions) executor.note(fact);
}

void describeImage(Executor& executor, const Settings& settings, bool isMap) {
    const auto inputs = openInputs(executor, settings, isMap ? findSingleMap : findRuns);
    const LoadedInputs loaded{.inputs = inputs, .scans = executor.make(ReadScans{}, inputs)};
    if (const auto& found = inputs->runs[0].header().distribution) {
        constexpr std::array kinds{"z", "t", "F"};
        executor.note(
            {"Statistic", kinds.at(static_cast<std::size_t>(found->kind)),
             found->dof > 0 ? fmt::format("the header, with {} degrees of freedom", found->dof) : "the header"});
    }
    if (isMap) return;
    const auto sidecars = executor.make(ReadSidecars{}, inputs);
    for (const Path& file : sidecars[0].files) executor.note({"Sidecar", file.filename(), file.parent_path()});
    try {
        describeModel(executor, settings, loaded, sidecars);
    } catch (const InputError& error) {
        executor.note({"Problem", error.what(), "--" + error.parameter(), true});
    }
}

} // namespace

Facts describeFile(const Path& path, Settings settings) {
    Sources unrecorded;
    if (!isImagePath(path) && !std::filesystem::is_directory(path)) return describeTable(unrecorded, path);
    settings.inputs = {path};
    const bool isMap =
        isImagePath(path) && readHeader(unrecorded, path, settings.of<HeaderOptions>().form).volumes == 1;
    return Executor().run([&](Executor& executor) { describeImage(executor, settings, isMap); }).facts;
}

const Workflow& workflowForImages(const std::vector<std::string>& paths) {
    Sources unrecorded;
    const auto files = imageFiles(unrecorded, paths);
    if (readHeader(unrecorded, files[0], HeaderForm::Sform).volumes > 1) return firstLevelWorkflow();
    if (files.size() == 1) return thresholdWorkflow();
    static const std::regex effectName("effect|contrast|^con_|^beta_|cope", std::regex::icase);
    return std::regex_search(stemOf(files[0]), effectName) ? groupWorkflow() : firstLevelWorkflow();
}

} // namespace boldscope
