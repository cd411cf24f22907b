#include "app/workflows/info.hpp"

#include "app/cli/commands.hpp"
#include "app/report/manifest.hpp"

#include <fmt/core.h>

namespace boldscope::cli {

void addInfoCommand(CLI::App& program) {
    CLI::App* command =
        program.add_subcommand("info", "Says what is read from an image or a table, and where each value comes from.");
    const auto file = std::make_shared<std::string>();
    command->add_option("FILE", *file, "An image, a folder of 3-D images, events, confounds or a design.")->required();
    const CLI::Option* json = command->add_flag("--json")->description("Prints JSON.");
    const SettingsOptions options(*command, {"orientation", "input-space"});
    command->callback([=] {
        const Facts facts = describeFile(*file, options.settings({}));
        TextTable table;
        for (const Fact& fact : facts)
            table.push_back({fact.name + (fact.warning ? " (!)" : ""), fact.value, fact.source});
        if (json->count() > 0) fmt::print("{}", formatFacts(facts));
        else printTable(table);
    });
}

} // namespace boldscope::cli
