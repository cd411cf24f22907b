#pragma once

#include "app/cli/options.hpp"
#include "app/report/export.hpp"
#include "app/report/tables.hpp"

#include <tbb/global_control.h>

namespace boldscope::cli {

/// Each of these adds one or more commands to the program.
void addAnalysisCommands(CLI::App& program);
void addBidsCommand(CLI::App& program);
void addSimulateCommand(CLI::App& program);
void addInfoCommand(CLI::App& program);
void addBenchCommand(CLI::App& program);

/// Parses and runs a command line, and returns the exit status.
int run(int count, const char* const* arguments);

/// Returns the token that Ctrl-C or SIGTERM stops, once `stopOnSignals` has been called.
std::stop_token interruption();
/// Has the first such signal stop the work, and a second end the process. Call it before any thread starts.
void stopOnSignals();

/// Adds --uncompressed to a command, and returns options that stop an interrupted export.
std::shared_ptr<ExportOptions> exportOptions(CLI::App& command);
/// Keeps the whole process to --threads while the result lives.
tbb::global_control limitThreads(const Settings& settings);
/// Prints a table in aligned columns.
void printTable(const TextTable& table);
/// Prints the list of checks to the standard error.
void printWarnings(const Facts& facts);

} // namespace boldscope::cli
