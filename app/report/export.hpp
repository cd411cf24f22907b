#pragma once

#include "app/workflows/analysis.hpp"

namespace boldscope {

/// Says where and how an analysis is written.
struct ExportOptions {
    Path folder;
    bool compressed = true;
    bool report = false;
    std::string view; ///< This is the window's part of analysis.json.
    /// It is called before the files are revealed, and may throw to leave the folder as it was.
    std::function<void()> lastChance;
};

/// Writes every file of an analysis, or none. It replaces an earlier analysis of the same kind and data, and returns a
/// note if it has set that aside. Throws an InputError if the folder holds another, or if a registration was poor.
Facts exportAnalysis(const Analysis& analysis, const ExportOptions& options);
/// Does the same for a check of false positives, whose only file is its table. `last` is the analysis of its last
/// design.
void exportNullCheck(const Analysis& last, const Settings& settings, const std::string& table,
                     const ExportOptions& options);

/// Returns the bytes of a NIfTI file that holds one cluster, counted from 1, as a mask.
std::string clusterMaskFile(const ThresholdedMap& result, int cluster, bool compressed);

} // namespace boldscope
