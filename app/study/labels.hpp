#pragma once

#include "app/io/text.hpp"
#include "app/study/bids_name.hpp"
#include "compute/core/view.hpp"

// People say whose file it is in more ways than BIDS does, such as sub01/con_0001.nii or run_2/faces.txt.
namespace boldscope {

/// Returns the sub, ses and run of each file, from its name or else from the nearest folder that not all of them share.
std::vector<BidsName> labelsOf(const std::vector<Path>& files);
/// Returns a file's name, with as few of its folders as tell it from the other files.
Path shortNameOf(const Path& file, const std::vector<Path>& files);
/// Returns a name without what `labelsOf` reads in it.
std::string withoutLabels(const std::string& name);

/// Returns for each file the index of the identifier that it goes by, or −1 where it goes by none or by several.
std::vector<Index> identify(const std::vector<Path>& files, const std::vector<std::string>& identifiers);

} // namespace boldscope
