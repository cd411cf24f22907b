#include "app/cli/options.hpp"

#include "app/report/manifest.hpp"
#include "app/steps/design_group.hpp"
#include "app/steps/read_events.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {

SettingsOptions::SettingsOptions(CLI::App& command, const std::vector<const Workflow*>& workflows) {
    command
        .add_option("--settings", *savedFile_,
                    "Replays a saved analysis, its inputs included; other options override it.")
        ->type_name("analysis.json");
    for (const Parameter& parameter : parameters()) {
        if (std::ranges::any_of(workflows, [&](const Workflow* workflow) { return workflow->has(parameter.name); }))
            add(command, parameter);
    }
}

SettingsOptions::SettingsOptions(CLI::App& command, std::initializer_list<const char*> names) {
    for (const char* name : names) add(command, parameterNamed(name));
}

void SettingsOptions::add(CLI::App& command, const Parameter& parameter) {
    constexpr std::array sections{"Data",      "Preprocessing", "Anatomy",    "Model",
                                  "Contrasts", "Threshold",     "Transients", "Computing"};
    const auto byDefault = parameter.read({});
    const std::string unit = parameter.unit == "s"                           ? "SECONDS"
                             : CLI::detail::to_lower(parameter.unit) == "mm" ? "MM"
                                                                             : parameter.unit;
    command
        .add_option("--" + parameter.name, (*values_)[parameter.name],
                    parameter.help + (byDefault.empty() ? "" : " Default: " + byDefault[0] + "."))
        ->type_name("")
        ->option_text(parameter.field.choices.empty() ? unit
                                                      : fmt::format("{}{}", fmt::join(parameter.field.choices, "|"),
                                                                    parameter.mayBeFile() ? "|FILE" : ""))
        ->allow_extra_args(false)
        ->group(sections.at(static_cast<std::size_t>(parameter.section)));
}

Settings SettingsOptions::settings(const Settings& defaults) const {
    Settings result = savedFile_->empty() ? defaults : readManifest(*savedFile_).settings;
    for (const auto& [name, values] : *values_) {
        if (!values.empty()) parameterNamed(name).write(result, values);
    }
    if (given("events") && !given("event-table")) result.edit<ReadEvents>().editedTables.clear();
    if (given("events") && !given("design")) result.edit<GivenDesigns>() = {};
    if (given("split") && !given("test")) result.edit<DesignGroup>().test = GroupTest::TwoSample;
    if (!defaults.inputs.empty()) result.inputs = defaults.inputs;
    return result;
}

} // namespace boldscope
