#pragma once

#include "app/analysis/pipeline.hpp"
#include "app/cli/options.hpp"
#include "app/output/export.hpp"
#include "app/output/tables.hpp"

#include <tbb/global_control.h>

namespace boldscope::cli {

void addAnalysisCommands(CLI::App& program);
void addBidsCommand(CLI::App& program);
void addSimulateCommand(CLI::App& program);
void addInfoCommand(CLI::App& program);
void addBenchCommand(CLI::App& program);

/// Parses and runs a command line, and returns the exit status.
int run(int count, const char* const* arguments);

/// Is requested by Ctrl-C or SIGTERM, once `stopOnSignals` was called.
std::stop_token interruption();
void stopOnSignals();

/// Adds --uncompressed, and returns options that stop an interrupted export.
std::shared_ptr<ExportOptions> exportOptions(CLI::App& command);
/// Keeps the whole process to --threads while it lives.
tbb::global_control limitThreads(const Settings& settings);
/// In aligned columns.
void printTable(const TextTable& table);
void printWarnings(const Facts& facts);

} // namespace boldscope::cli
