#pragma once

#include "app/io/text.hpp"
#include "compute/core/geometry.hpp"

#include <map>

namespace boldscope {

/// mricron-data's Colin 27 in MNI space, with or without scalp. Read once.
std::shared_ptr<const Image> standardTemplate(bool brainOnly);

/// Its `templateMask` at 2 mm.
std::shared_ptr<const Mask> standardBrain();

/// A template's brain, with a margin, on a world-aligned grid that has a voxel at the origin.
Mask templateMask(const Image& brain, double spacingMm);

/// A label image with names.
class Atlas {
public:
    /// Names come from a .txt or .tsv beside the image, with a number and a name on each line.
    explicit Atlas(const Path& path);
    /// AAL, read once.
    static std::shared_ptr<const Atlas> standard();

    /// The region at a point, or the nearest within 4 mm; empty if there is none.
    std::string regionAt(const Point& world) const;
    const Image& labels() const { return labels_; }
    /// The labels whose names start so.
    std::vector<int> labelsNamed(const std::string& start) const;

private:
    Image labels_;
    std::map<int, std::string> names_;
};

} // namespace boldscope
