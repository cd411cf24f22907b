#pragma once

#include "app/analysis/results.hpp"

namespace boldscope {

struct ExportOptions {
    Path folder;
    bool compressed = true;
    bool report = false;
    std::string view; ///< the window's part of analysis.json
    /// Called before the files are revealed; it may throw to leave the folder as it was.
    std::function<void()> lastChance;
};

/// Writes every file of an analysis, or none. It replaces an earlier analysis of the same kind and data, and refuses a
/// folder that holds another. `backend` is the one that the results came from. Returns a note if earlier results were
/// set aside.
Facts exportResults(const Results& results, Backend& backend, const ExportOptions& options);
/// The same for a check of false positives, whose only file is its table.
void exportNullCheck(const Results& last, const Settings& settings, const std::string& table,
                     const ExportOptions& options);

/// The bytes of a NIfTI file that holds one cluster as a mask.
std::string clusterMaskFile(const Results& results, const MapResult& result, int cluster, bool compressed);

} // namespace boldscope
