#pragma once

#include "app/io/text.hpp"
#include "compute/space/image.hpp"

#include <map>

namespace boldscope {

/// A label image in MNI space, with the names of its regions.
class Atlas {
public:
    /// Reads the image, and the names from a .txt or .tsv beside it that has a number and a name on each line.
    Atlas(Sources& sources, const Path& path);

    /// Returns the names of the installed atlases. The first is the default.
    static const std::vector<std::string>& installedNames();
    /// Returns one of them, with its regions' names in plain words. It is read once for the whole process.
    static Shared<Atlas> installed(Sources& sources, const std::string& name = installedNames()[0]);

    /// Returns the region at a position or the nearest within 4 mm, or an empty string if there is none. Throws a
    /// SpaceMismatch for a position that is not in MNI space.
    std::string regionAt(const Position& position) const;
    /// Returns the image.
    const Image& labels() const { return labels_; }
    /// Returns the labels whose names contain a text.
    std::vector<int> labelsNamed(const std::string& part) const;

private:
    void useWordsOf(Sources& sources, const std::string& atlas);

    Image labels_;
    std::map<int, std::string> names_;
    bool hasOneLabelForBothSides_ = false;
};

} // namespace boldscope
