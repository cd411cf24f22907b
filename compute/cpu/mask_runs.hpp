#pragma once

#include "compute/core/view.hpp"

namespace boldscope {

/// A mask as stretches of voxels along x, placed within its bounding box.
class MaskRuns {
public:
    struct Run {
        int x, y, z;
        int length;
        int slot;  ///< of its first voxel, among the mask's
        int voxel; ///< the same, in the whole grid
    };

    MaskRuns(Shape grid, Indices voxels);
    MaskRuns(const MaskRuns&) = delete;
    MaskRuns& operator=(const MaskRuns&) = delete;
    ~MaskRuns();

    Shape box() const;
    const Run* begin() const;
    const Run* end() const;

private:
    struct Storage; // hides std::vector from code that is built per instruction set
    Storage* storage_;
};

} // namespace boldscope
