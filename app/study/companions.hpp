#pragma once

#include "app/io/text.hpp"

// The files that belong to a run without being named: BIDS says where they lie and what they are called.
namespace boldscope {

/// The kind of FileSearch that `inheritedFiles` records.
inline constexpr const char* inheritanceSearch = "inherited";

/// Returns the files with an ending such as "events.tsv" that apply to an image by BIDS's principle of inheritance. The
/// most specific comes first.
std::vector<Path> inheritedFiles(Sources& sources, const Path& image, const std::string& ending);

/// The endings of fMRIPrep's tables of confounds, the newer first.
inline constexpr std::array confoundsEndings{"desc-confounds_timeseries.tsv", "desc-confounds_regressors.tsv"};
/// Returns the table of confounds that was written beside a preprocessed run, or an empty path if there is none.
Path confoundsBeside(Sources& sources, const Path& image);

/// What a run's JSON sidecars say.
struct Sidecar {
    std::vector<Path> files; ///< The most specific comes first.
    std::optional<double> repetitionTime;
    std::optional<double> startTime;
    std::vector<double> sliceTiming;
    std::string sliceDirection;
    bool sliceTimingCorrected = false;
    std::string json; ///< It has all their fields, merged.
};

/// Finds and merges an image's sidecars. Throws an InputError if one is no valid JSON, or has a field of the wrong
/// type.
Sidecar readSidecar(Sources& sources, const Path& image);

} // namespace boldscope
