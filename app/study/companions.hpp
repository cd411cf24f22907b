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
    std::optional<double> delayTime;           ///< The scanner is silent for this long at the end of each TR.
    std::optional<double> frameDuration;       ///< One scan takes this long to read.
    std::optional<double> acquisitionDuration; ///< This is the same in older files, and the whole run in newer ones.
    std::vector<double> volumeTiming;          ///< Scans that are not evenly spaced start at these moments.
    std::vector<double> sliceTiming;
    std::string sliceDirection;
    bool sliceTimingCorrected = false;
    std::optional<double> echoTime;
    std::optional<double> echoNumber;
    std::string acquisitionTime;
    std::string json; ///< It has their fields that describe the acquisition, and none that could tell whose it is.

    /// Says whether both describe echoes of one acquisition.
    bool isOtherEchoOf(const Sidecar& other) const;
};

/// Finds and merges an image's sidecars. Throws an InputError if one is no valid JSON, or has a field of the wrong
/// type.
Sidecar readSidecar(Sources& sources, const Path& image);

} // namespace boldscope
