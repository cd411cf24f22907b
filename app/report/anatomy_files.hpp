#pragma once

#include "app/workflows/analysis.hpp"

#include <functional>

namespace boldscope {

/// A file that is yet to be made.
struct PendingFile {
    std::string name; ///< That of an image lacks its extension.
    bool isImage = true;
    std::function<std::string()> make;
};

/// Returns the transforms between an analysis's spaces, and for `normalise` the images made from the T1. They refer to
/// the analysis, which must outlive them.
std::vector<PendingFile> anatomyFilesOf(const Analysis& analysis);

} // namespace boldscope
