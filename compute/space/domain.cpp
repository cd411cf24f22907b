#include "compute/space/domain.hpp"

namespace boldscope {

std::vector<int> Domain::slots() const {
    std::vector<int> result(geometry.shape.voxels(), -1);
    for (int slot = 0; slot < size(); ++slot) result[voxels[slot]] = slot;
    return result;
}

Index Domain::slotAt(const Position& position) const {
    const Index voxel = geometry.voxelAt(position);
    const auto found = std::ranges::lower_bound(voxels, voxel);
    return found != voxels.end() && *found == voxel ? found - voxels.begin() : -1;
}

Eigen::AlignedBox3d Domain::bounds() const {
    constexpr double marginMm = 8;
    Eigen::AlignedBox3d box;
    // Only the ends of a row can be outermost.
    for (auto first = voxels.begin(); first != voxels.end();) {
        const auto end = std::lower_bound(first, voxels.end(), (*first / geometry.shape.x + 1) * geometry.shape.x);
        box.extend(geometry.worldOf(*first)).extend(geometry.worldOf(end[-1]));
        first = end;
    }
    const Point margin = Point::Constant(std::min(marginMm, 3 * geometry.voxelSize().maxCoeff()));
    return {box.min() - margin, box.max() + margin};
}

Image Domain::unpack(std::span<const float> values, float outside) const {
    Image image{geometry, std::vector<float>(geometry.shape.voxels(), outside)};
    for (Index slot = 0; slot < size(); ++slot) image.values[voxels[slot]] = values[slot];
    return image;
}

std::vector<float> Domain::pack(std::span<const float> volume) const {
    std::vector<float> values(voxels.size());
    std::ranges::transform(voxels, values.begin(), [&](int voxel) { return volume[voxel]; });
    return values;
}

} // namespace boldscope
