#pragma once

#include "app/analysis/results.hpp"

namespace boldscope {

extern const char* const programVersion;

/// What an analysis.json holds.
struct SavedAnalysis {
    Settings settings; ///< with paths that are valid from where the file lies now
    std::string view;  ///< the window's part, as JSON; may be empty
    std::string kind;  ///< with `stem`, what tells a repeat of this analysis from another one
    std::string stem;
    std::vector<std::string> outputs;

    struct Input {
        Path path;
        std::uintmax_t bytes = 0;
        std::uint32_t checksum = 0;
    };
    std::vector<Input> inputs;

    /// A sentence for each input that is missing, new, or not as it was.
    std::vector<std::string> changes() const;
};

/// Every file that the results were made from.
std::vector<Path> inputFilesOf(const Results& results);
Settings withAbsolutePaths(Settings settings);

/// Those files as they are now.
std::vector<SavedAnalysis::Input> fingerprintsOf(const Results& results);

/// Paths are also stored relative to `folder`.
std::string formatManifest(const Results& results, const SavedAnalysis& saved, const Path& folder);
SavedAnalysis parseManifest(const std::string& text, const Path& folder);
SavedAnalysis readManifest(const Path& file);

std::string formatFacts(const Facts& facts);
std::string formatTimings(const Results& results);

} // namespace boldscope
