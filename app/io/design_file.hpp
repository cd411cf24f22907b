#pragma once

#include "app/io/table.hpp"
#include "compute/glm/model.hpp"

namespace boldscope {

/// A design matrix that the user has supplied, with what lay beside it.
struct DesignFile {
    Design design;
    bool fromFeat = false;
    std::vector<Contrast> contrasts;         ///< They come from the design.con and design.fts beside a design.mat.
    std::optional<double> featCutoffSeconds; ///< It comes from the design.fsf beside that.
};

/// Reads a table with a header row, or FSL's design.mat, whose columns are named ev1, ev2 and so on. Throws an
/// InputError that names the file if it is neither.
DesignFile readDesignFile(Sources& sources, const Path& path);

/// Returns each row's block from the design.grp beside a design.mat, or nothing if there is none. Throws an InputError
/// that names the file unless it has one number for each of `rows`.
std::vector<double> readBlocksBeside(Sources& sources, const Path& design, Index rows);

} // namespace boldscope
