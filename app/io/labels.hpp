#pragma once

#include "app/io/bids.hpp"
#include "compute/core/view.hpp"

// Whose file is it? People say so in more ways than BIDS does: sub01/con_0001.nii, run_2/faces.txt.
namespace boldscope {

/// The sub, ses and run of each file: from its name, or else from the nearest folder that not all of them share.
std::vector<BidsName> labelsOf(const std::vector<Path>& files);
/// A name without what `labelsOf` reads in it.
std::string withoutLabels(const std::string& name);

/// Which of the identifiers each file goes by, or −1 where none does, or several do.
std::vector<Index> identify(const std::vector<Path>& files, const std::vector<std::string>& identifiers);

} // namespace boldscope
