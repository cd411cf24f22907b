#include "app/steps/gather_maps.hpp"

#include "compute/core/parallel.hpp"

namespace boldscope {

Series GatherMaps::operator()(StepContext& context, const std::vector<Scans>& maps, const Domain& mask) const {
    const Buffer<float>& values = maps[0].volumes.scans;
    const Index rows = paired ? values.rows / 2 : values.rows;
    const auto series = hostBuffer(rows, mask.size());
    parallelFor(rows, [&](Index row) {
        const float* own = values.row(row);
        const float* partner = paired ? values.row(row + rows) : nullptr;
        std::ranges::transform(mask.voxels, series.row(row),
                               [&](int voxel) { return own[voxel] - (partner != nullptr ? partner[voxel] : 0); });
    });
    return {context.backend().upload(series)};
}

} // namespace boldscope
