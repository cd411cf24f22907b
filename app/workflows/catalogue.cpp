#include "app/workflows/catalogue.hpp"

#include "app/workflows/first_level.hpp"
#include "app/workflows/group.hpp"
#include "app/workflows/normalise.hpp"
#include "app/workflows/realign.hpp"
#include "app/workflows/threshold.hpp"
#include "app/workflows/transients.hpp"
#include "compute/core/error.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

std::string shellWord(const std::string& word) {
    constexpr const char* safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/=";
    const bool plain = !word.empty() && word.find_first_not_of(safe) == std::string::npos;
    return plain ? word : "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

} // namespace

const std::vector<const Workflow*>& workflows() {
    static const std::vector all{&firstLevelWorkflow(), &realignWorkflow(),   &normaliseWorkflow(),
                                 &transientsWorkflow(), &thresholdWorkflow(), &groupWorkflow()};
    return all;
}

const Workflow& workflowOf(const Settings& settings) {
    const auto found = std::ranges::find(workflows(), settings.command, &Workflow::command);
    if (found == workflows().end()) refuse("there is no command '{}'", settings.command);
    return **found;
}

Shared<Analysis> analyse(Executor& executor, const Request& request, const Monitor& monitor) {
    return workflowOf(request.settings).run(executor, request, monitor);
}

const ParameterTable& parameters() {
    static const ParameterTable all = [] {
        std::vector<ParameterTable> tables;
        for (const Workflow* workflow : workflows()) tables.push_back(workflow->parameters);
        ParameterTable rows = joined(tables);
        std::ranges::stable_sort(rows, {}, &Parameter::section);
        return rows;
    }();
    return all;
}

const Parameter& parameterNamed(const std::string& name) {
    const auto found = std::ranges::find(parameters(), name, &Parameter::name);
    if (found == parameters().end()) refuse("there is no setting '{}'", name);
    return *found;
}

void forEachPath(Settings& settings, const std::function<void(std::string&)>& visit) {
    for (std::string& input : settings.inputs) visit(input);
    for (const Parameter& parameter : workflowOf(settings).parameters) {
        auto values = parameter.read(settings);
        if (values.empty() || (!parameter.isFile() && !parameter.mayBeFile())) continue;
        if (parameter.mayBeFile() &&
            (parseNumber(values[0]) || std::ranges::contains(parameter.field.choices, lowered(values[0]))))
            continue;
        for (std::string& value : values) visit(value);
        parameter.write(settings, values);
    }
}

Settings withAbsolutePaths(Settings settings) {
    forEachPath(settings, [](std::string& path) { path = absoluteOf(path); });
    return settings;
}

std::string commandLineOf(const Settings& settings, const std::string& outputFolder) {
    Settings::List words{"boldscope-cli", settings.command};
    for (const std::string& input : settings.inputs)
        words.push_back(shellWord(input.starts_with('-') ? "./" + input : input));
    for (const Parameter& parameter : parameters()) {
        if (!workflowOf(settings).has(parameter.name) || parameter.read(settings) == parameter.read({})) continue;
        for (const std::string& value : parameter.read(settings))
            words.push_back("--" + parameter.name + (value.starts_with('-') ? "=" : " ") + shellWord(value));
    }
    return fmt::format("{} --out {}", fmt::join(words, " "), shellWord(outputFolder));
}

} // namespace boldscope
