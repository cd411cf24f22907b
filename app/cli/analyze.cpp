#include "app/cli/commands.hpp"
#include "app/report/manifest.hpp"
#include "app/workflows/first_level.hpp"
#include "app/workflows/null_check.hpp"
#include "compute/core/error.hpp"

// The commands that run one workflow. Each is made from the workflow's own description.
namespace boldscope::cli {
namespace {

struct WorkflowCommand {
    const Workflow* workflow;
    CLI::App* command;
    std::shared_ptr<Settings> defaults;
    std::shared_ptr<ExportOptions> output;
    SettingsOptions options;

    static WorkflowCommand add(CLI::App& program, const Workflow& workflow, const std::string& name,
                               const std::string& help) {
        CLI::App* command = program.add_subcommand(name, help);
        const auto defaults = std::make_shared<Settings>();
        defaults->command = workflow.command;
        command->add_option(workflow.input.name, defaults->inputs, workflow.input.help);
        const auto output = exportOptions(*command);
        command->add_option("--out", output->folder, "The folder for the results.")->required()->type_name("DIR");
        return {&workflow, command, defaults, output, SettingsOptions(*command, {&workflow})};
    }

    Settings settings() const {
        Settings result = options.settings(*defaults);
        if (workflowOf(result).input != workflow->input && defaults->inputs.empty())
            refuse("{}: was saved by '{}'; replay it with that command", options.savedFile(), result.command);
        result.command = workflow->command;
        if (options.savedFile().empty()) return result;
        for (const std::string& change : readManifest(options.savedFile()).changes())
            fmt::print(stderr, "warning: {}\n", change);
        return result;
    }
};

void analyseAndExport(const Settings& settings, const ExportOptions& output) {
    const auto limit = limitThreads(settings);
    Executor executor;
    const auto analysis = analyse(executor, {settings}, {interruption()});
    const Provenance& provenance = analysis->provenance;
    printWarnings(exportAnalysis(*analysis, output));
    printWarnings(provenance.facts);
    if (const auto groups = std::ranges::find(provenance.facts, "Groups", &Fact::name);
        groups != provenance.facts.end())
        fmt::print("Groups: {} ({})\n", groups->value, groups->source);
    for (const ThresholdedMap& result : analysis->maps) {
        fmt::print("{}: {} voxels in {} clusters ({})\n", result.title(), result.thresholded->survivors,
                   result.thresholded->clusters.size(), result.thresholded->legend);
    }
    fmt::print("Wrote {} in {:.2f} s on {} ({})\n", output.folder.string(), provenance.totalUs / 1e6,
               provenance.backend, provenance.backendReason);
}

void addNullCheckCommand(CLI::App& program) {
    const auto check = WorkflowCommand::add(program, firstLevelWorkflow(), "null-check",
                                            "Measures false positives, with made-up designs on the data itself.");
    const auto designs = std::make_shared<int>(200);
    check.command->add_option("--designs", *designs, "How many designs to make up. Default: 200.")
        ->check(CLI::Range(2, 100000));
    check.command->callback([=] {
        const Settings settings = check.settings();
        const auto limit = limitThreads(settings);
        Executor executor(Budget{}); // Each design reuses the runs of the one before, and nothing older.
        const NullCheck result = nullCheck(executor, settings, *designs, {interruption()});
        exportNullCheck(*result.last, settings, result.table(), *check.output);
        printWarnings(result.last->provenance.facts);
        fmt::print("{}", result.summary());
    });
}

} // namespace

void addAnalysisCommands(CLI::App& program) {
    for (const Workflow* workflow : workflows()) {
        const auto one = WorkflowCommand::add(program, *workflow, workflow->command, workflow->summary);
        one.command->add_flag("--report", one.output->report, "Also writes report.html.");
        one.command->callback([one] { analyseAndExport(one.settings(), *one.output); });
    }
    addNullCheckCommand(program);
}

} // namespace boldscope::cli
