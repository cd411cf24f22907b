#include "app/bench/cases.hpp"
#include "app/bench/comparison.hpp"
#include "app/cli/commands.hpp"
#include "app/io/table.hpp"

#include <fmt/core.h>

namespace boldscope::cli {

void addBenchCommand(CLI::App& program) {
    struct Arguments {
        std::vector<std::string> cases;
        std::vector<std::string> runs;
        bool json = false;
        bool csv = false;
        bool sweep = false;
    };
    CLI::App* command = program.add_subcommand(
        "bench", "Times the kernels on the CPU and the GPU: resident data, cold caches, median.");
    const auto arguments = std::make_shared<Arguments>();
    std::string list = "Cases:";
    for (const BenchCase& one : benchCases()) list += fmt::format("\n  {:<20}{}", one.name, one.description);
    command->footer(list);
    command->add_option("CASE", arguments->cases, "Default: all.");
    command
        ->add_option("--data", arguments->runs,
                     "Instead, compares the back ends on an analysis of these runs, as the window does.")
        ->type_name("BOLD");
    CLI::Option* json = command->add_flag("--json", arguments->json, "Prints JSON.");
    command->add_flag("--csv", arguments->csv, "Prints CSV.")->excludes(json);
    command->add_flag("--sweep", arguments->sweep, "Instead, finds the size at which the GPU overtakes the CPU.");
    const SettingsOptions options(*command, {"backend", "threads"});
    command->callback([=] {
        Settings settings = options.settings({});
        settings.inputs = arguments->runs;
        const auto print = [&](const TextTable& table) {
            arguments->csv ? fmt::print("{}", formatTable(table, ',')) : printTable(table);
        };
        if (arguments->sweep) {
            const auto sweeps = sweepSizes({interruption()});
            if (arguments->json) fmt::print("{}", sweepJson(sweeps));
            else print(sweepTable(sweeps));
            for (const Sweep& sweep : sweeps) fmt::print(stderr, "{}\n", sweep.verdict());
            return;
        }
        const Comparison comparison =
            settings.inputs.empty() ? runBenchCases(arguments->cases, settings.of<ComputeOptions>(), {interruption()})
                                    : compareBackends(settings, {interruption()});
        if (!comparison.whyNoGpu.empty()) fmt::print(stderr, "No GPU: {}\n", comparison.whyNoGpu);
        if (arguments->json) fmt::print("{}", comparison.json());
        else print(comparison.table());
    });
}

} // namespace boldscope::cli
