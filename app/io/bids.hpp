#pragma once

#include "app/io/text.hpp"

#include <map>

namespace boldscope {

/// A name such as sub-01_task-faces_bold, taken apart. Parts that are no entities have an empty value.
struct BidsName {
    std::vector<std::pair<std::string, std::string>> parts;

    explicit BidsName(const std::string& stem);
    std::string value(const std::string& key) const;
    BidsName without(std::initializer_list<const char*> keys) const;
    /// The parts that both have.
    BidsName sharedWith(const BidsName& other) const;
    std::string text() const;
    /// Whether both have the entity, with labels that differ by more than leading zeros and case.
    bool contradicts(const BidsName& other, const std::string& key) const;
};

/// The files with this ending ("events.tsv") that apply to an image by BIDS inheritance, most specific first.
std::vector<Path> inheritedFiles(const Path& image, const std::string& ending);

/// The confounds table that was written beside a preprocessed run; empty if there is none.
Path confoundsBeside(const Path& image);

/// What a run's JSON sidecars say.
struct Sidecar {
    std::vector<Path> files;
    std::optional<double> repetitionTime;
    std::optional<double> startTime;
    std::vector<double> sliceTiming;
    std::string sliceDirection;
    bool sliceTimingCorrected = false;
    std::string json; ///< all of it, merged
};

Sidecar readSidecar(const Path& image);

} // namespace boldscope
