#include "compute/cpu/mask_runs.hpp"

#include <algorithm>
#include <vector>

namespace boldscope {

struct MaskRuns::Storage {
    std::vector<Run> runs;
    Shape box;
};

MaskRuns::MaskRuns(Shape grid, Indices voxels) : storage_(new Storage) {
    auto& [runs, box] = *storage_;
    Shape low = grid;
    for (int slot = 0; slot < voxels.columns; ++slot) {
        const int voxel = voxels.data[slot];
        if (!runs.empty() && runs.back().voxel + runs.back().length == voxel &&
            runs.back().x + runs.back().length < grid.x) {
            ++runs.back().length;
            continue;
        }
        const Run& run =
            runs.emplace_back(Run{voxel % grid.x, voxel / grid.x % grid.y, voxel / grid.x / grid.y, 1, slot, voxel});
        low = {std::min(low.x, run.x), std::min(low.y, run.y), std::min(low.z, run.z)};
    }
    for (Run& run : runs) {
        run.x -= low.x;
        run.y -= low.y;
        run.z -= low.z;
        box = {std::max(box.x, run.x + run.length), std::max(box.y, run.y + 1), std::max(box.z, run.z + 1)};
    }
}

MaskRuns::~MaskRuns() { delete storage_; }
Shape MaskRuns::box() const { return storage_->box; }
const MaskRuns::Run* MaskRuns::begin() const { return storage_->runs.data(); }
const MaskRuns::Run* MaskRuns::end() const { return storage_->runs.data() + storage_->runs.size(); }

} // namespace boldscope
