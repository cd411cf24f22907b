#pragma once

#include "app/io/table.hpp"
#include "compute/algorithms/model.hpp"

namespace boldscope {

struct DesignFile {
    Design design;
    bool fromFeat = false;
    std::vector<Contrast> contrasts;         ///< from the design.con beside a design.mat
    std::optional<double> featCutoffSeconds; ///< from the design.fsf beside it
};

/// A table with a header row, or FSL's design.mat, whose columns are named ev1, ev2 and so on.
DesignFile readDesignFile(const Path& path);

} // namespace boldscope
