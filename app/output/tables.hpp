#pragma once

#include "app/analysis/results.hpp"

namespace boldscope {

using TextTable = std::vector<std::vector<std::string>>;

/// A header, and a row per cluster.
TextTable clusterTable(const Results& results, const MapResult& result);
/// The first `most` rows for reading: with titles, whole millimetres and no empty column.
TextTable shortClusterTable(const Results& results, const MapResult& result, std::size_t most);
/// A header, and a row per kernel, transfer, file read and cached stage.
TextTable timingTable(const Results& results);
/// With an indicator column for each censored scan, so that the file alone gives the same fit.
std::string designTable(const Design& design);
/// fMRIPrep's columns and units.
std::string confoundsTable(const Results& results, std::size_t run);

} // namespace boldscope
