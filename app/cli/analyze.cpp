#include "app/analysis/null_check.hpp"
#include "app/cli/commands.hpp"
#include "app/output/manifest.hpp"
#include "compute/core/error.hpp"

// The commands that take inputs through the pipeline. They differ only in their job.
namespace boldscope::cli {
namespace {

struct AnalysisCommand {
    CLI::App* command;
    std::shared_ptr<Settings> defaults;
    std::shared_ptr<ExportOptions> output;
    SettingsOptions options;

    static AnalysisCommand add(CLI::App& program, const std::string& name, Job job, const std::string& help) {
        CLI::App* command = program.add_subcommand(name, help);
        const auto defaults = std::make_shared<Settings>(Settings{job});
        const bool takesMaps = job == Job::Threshold || job == Job::Group;
        command->add_option(takesMaps ? "MAP" : "BOLD", defaults->inputs,
                            takesMaps ? "NIfTI or Analyze images."
                                      : "4-D files, one per run; or the 3-D files or folder of one run.");
        const auto output = exportOptions(*command);
        command->add_option("--out", output->folder, "The folder for the results.")->required()->type_name("DIR");
        return {command, defaults, output, SettingsOptions(*command, {job})};
    }

    Settings settings() const {
        Settings result = options.settings(*defaults);
        if (result.job != defaults->job && std::max(result.job, defaults->job) > Job::Transients &&
            defaults->inputs.empty())
            refuse("{}: was saved by '{}'; replay it with that command", options.savedFile(),
                   commandNames.at(static_cast<std::size_t>(result.job)));
        result.job = defaults->job;
        if (options.savedFile().empty()) return result;
        for (const std::string& change : readManifest(options.savedFile()).changes())
            fmt::print(stderr, "warning: {}\n", change);
        return result;
    }
};

void analyse(const Settings& settings, const ExportOptions& output) {
    const auto limit = limitThreads(settings);
    Pipeline pipeline(Pipeline::Use::Once);
    const Results results = pipeline.run({settings}, {interruption()});
    printWarnings(exportResults(results, pipeline.backend(), output));
    printWarnings(results.facts);
    for (const MapResult& result : results.maps) {
        fmt::print("{}: {} voxels in {} clusters ({})\n", result.title(), result.thresholded->survivors,
                   result.thresholded->clusters.size(), result.thresholded->legend);
    }
    fmt::print("Wrote {} in {:.2f} s on {} ({})\n", output.folder.string(), results.totalUs / 1e6, results.backend,
               std::ranges::find(results.facts, "Back end", &Fact::name)->source);
}

} // namespace

void addAnalysisCommands(CLI::App& program) {
    constexpr std::array helps{
        "Realigns, models and thresholds one subject's runs.", "Corrects head motion, and writes every scan.",
        "Finds pulses of unknown onset and length; needs no events.", "Thresholds any program's statistic map.",
        "Tests subjects' effect maps, which must share a grid."};
    for (std::size_t job = 0; job < commandNames.size(); ++job) {
        const auto one = AnalysisCommand::add(program, commandNames.at(job), static_cast<Job>(job), helps.at(job));
        one.command->add_flag("--report", one.output->report, "Also writes report.html.");
        one.command->callback([one] { analyse(one.settings(), *one.output); });
    }
    const auto check = AnalysisCommand::add(program, "null-check", Job::Analyze,
                                            "Measures false positives, with made-up designs on the data itself.");
    const auto designs = std::make_shared<int>(200);
    check.command->add_option("--designs", *designs, "How many designs to make up. Default: 200.")
        ->check(CLI::Range(2, 100000));
    check.command->callback([=] {
        const Settings settings = check.settings();
        const auto limit = limitThreads(settings);
        Pipeline pipeline(Pipeline::Use::Repeatedly);
        const NullCheck result = nullCheck(pipeline, settings, *designs, {interruption()});
        exportNullCheck(result.last, settings, result.table(), *check.output);
        printWarnings(result.last.facts);
        fmt::print("{}", result.summary());
    });
}

} // namespace boldscope::cli
