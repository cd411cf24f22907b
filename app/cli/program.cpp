#include "app/cli/commands.hpp"
#include "app/report/manifest.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <csignal>
#include <thread>

namespace boldscope::cli {
namespace {

std::stop_source& interrupter() {
    static std::stop_source source;
    return source;
}

} // namespace

std::stop_token interruption() { return interrupter().get_token(); }

// A thread waits for the signals, since a handler could not safely request a stop.
void stopOnSignals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::signal(SIGXFSZ, SIG_IGN); // a limit on file size is then a failed write
    std::thread([signals, source = interrupter()] {
        int number = 0;
        sigwait(&signals, &number);
        source.request_stop();
        sigwait(&signals, &number);
        std::_Exit(1);
    }).detach();
}

std::shared_ptr<ExportOptions> exportOptions(CLI::App& command) {
    auto options = std::make_shared<ExportOptions>();
    options->lastChance = [] {
        if (interruption().stop_requested()) throw Cancelled();
    };
    command.add_flag_callback(
        "--uncompressed", [options] { options->compressed = false; }, "Writes .nii instead of .nii.gz.");
    return options;
}

tbb::global_control limitThreads(const Settings& settings) {
    return {tbb::global_control::max_allowed_parallelism,
            static_cast<std::size_t>(settings.of<ComputeOptions>().threads.value_or(availableThreads()))};
}

void printTable(const TextTable& table) {
    std::vector<std::size_t> widths(table.empty() ? 0 : table[0].size());
    for (const auto& row : table) {
        std::ranges::transform(row, widths, widths.begin(),
                               [](const std::string& cell, std::size_t width) { return std::max(width, cell.size()); });
    }
    for (const auto& row : table) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column)
            line += fmt::format("{:<{}}  ", row[column], widths[column]);
        fmt::print("{}\n", trimmed(line));
    }
}

void printWarnings(const Facts& facts) {
    for (const Fact& check : checksIn(facts)) {
        const bool hasOption = !check.link.empty() && !check.link.starts_with('#');
        fmt::print(stderr, "warning: {}: {} ({}){}\n", check.name, check.value, check.source,
                   hasOption ? "; see --" + check.link : "");
    }
}

int run(int count, const char* const* arguments) {
    CLI::App program("Boldscope: from an fMRI run to an activation map, on the GPU or the CPU.", "boldscope-cli");
    program.set_version_flag("--version", std::string("boldscope-cli ") + programVersion);
    program.set_help_all_flag("--help-all", "Prints every command's options.");
    program.require_subcommand(1);
    program.footer("Exit status: 0 done; 2 bad input or usage; 1 any other failure. See boldscope-cli COMMAND --help.");
    for (const auto add : {addAnalysisCommands, addBidsCommand, addSimulateCommand, addInfoCommand, addBenchCommand})
        add(program);
    try {
        program.parse(count, arguments);
        return 0;
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? 0 : 2;
    } catch (const std::exception& error) {
        fmt::print(stderr, "boldscope-cli: {}\n", error.what());
        return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
    }
}

} // namespace boldscope::cli
