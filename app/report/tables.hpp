#pragma once

#include "app/workflows/prepared_runs.hpp"

namespace boldscope {

/// Rows of cells, of which the first is the header.
using TextTable = std::vector<std::vector<std::string>>;

/// Returns a row for each cluster.
TextTable clusterTable(const ThresholdedMap& result);
/// Returns the first `most` of those rows for reading, with titles, whole millimetres and no empty column.
TextTable shortClusterTable(const ThresholdedMap& result, std::size_t most);
/// Returns a row for each kernel, transfer and file read behind an analysis, whenever it was done.
TextTable timingTable(const Provenance& provenance);
/// Returns a design with an indicator column for each censored scan, so that the file alone gives the same fit.
std::string designTable(const Design& design);
/// Returns a run's motion and quality signals, in fMRIPrep's columns and units.
std::string confoundsTable(const PreparedRuns& runs, std::size_t run);

} // namespace boldscope
