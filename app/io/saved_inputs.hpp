#pragma once

#include "app/io/json.hpp"

namespace boldscope {

/// A file that an analysis.json lists, as it was when it was read.
struct SavedInput {
    std::string original;    ///< This is the path that it was saved under.
    Path path;               ///< This is where it should be now.
    std::int64_t bytes = -1; ///< It is −1 for a folder, or for a file that was named but not read.
    std::uint32_t checksum = 0;

    /// Says whether it is there, but not as it was. Given the moment of saving, a large file that is older is not read.
    bool hasChanged(std::optional<std::int64_t> savedNs = {}) const;
    /// Returns the sentence that says so.
    std::string describeChange() const { return path.string() + " has changed since the analysis was saved"; }
};

/// Returns the files of an analysis.json that lies in `folder`. Throws an InputError or a JSON error if it is damaged.
std::vector<SavedInput> savedInputsIn(const Json& manifest, const Path& folder);

} // namespace boldscope
