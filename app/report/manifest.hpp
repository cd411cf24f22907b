#pragma once

#include "app/io/output_folder.hpp"
#include "app/io/saved_inputs.hpp"
#include "app/workflows/analysis.hpp"

namespace boldscope {

/// This is the version of Boldscope, such as "0.1.0".
extern const char* const programVersion;

/// What an analysis.json holds.
struct SavedAnalysis {
    /// A search that was made on behalf of an input. See FileSearch.
    struct Search {
        std::string kind;
        Path from;
        std::string text;
        std::vector<Path> found; ///< They are relative to the folder that `from` lies in.
    };

    Settings settings; ///< Its paths are valid from where the file lies now.
    std::string view;  ///< This is the window's part, as JSON. It may be empty.
    std::string kind;  ///< Together with `stem`, it tells a repeat of this analysis from another one.
    std::string stem;
    std::vector<std::string> outputs;
    Checksums checksums;            ///< These are of the outputs as they were written. Version 1 has none.
    std::vector<SavedInput> inputs; ///< These are the files that the results were made from.
    std::vector<Search> searches;
    /// If this program tests the saved settings otherwise than the one that saved them, these sentences say how.
    std::vector<std::string> outdatedMethods;

    /// Returns a sentence for each outdated method, and for each input that is missing, new, or not as it was.
    std::vector<std::string> changes() const;
    /// Returns only those for the files that are new.
    std::vector<std::string> appearances() const;
};

/// Returns every file that an analysis has read or that its settings name, each once and absolute.
std::vector<Path> inputFilesOf(const Analysis& analysis);

/// Returns the text of an analysis.json that will lie in `folder`. Its inputs and searches are those that the analysis
/// recorded as it read them, so it vouches for nothing else; those of `saved` are not used.
std::string formatManifest(const Analysis& analysis, const SavedAnalysis& saved, const Path& folder);
/// Reads the text of an analysis.json that lies in `folder`. Throws an InputError if it is damaged, or of a later
/// format.
SavedAnalysis parseManifest(const std::string& text, const Path& folder);
/// Does the same for a file.
SavedAnalysis readManifest(const Path& file);

/// Returns facts as JSON.
std::string formatFacts(const Facts& facts);
/// Returns the text of a timings.json.
std::string formatTimings(const Provenance& provenance);

} // namespace boldscope
