#include "compute/core/geometry.hpp"

#include "compute/core/parallel.hpp"

namespace boldscope {

Image Image::onGrid(const Geometry& grid) const {
    if (geometry.sameGrid(grid)) return {grid, values};
    Image result{grid, std::vector<float>(grid.shape.voxels())};
    const Transform toSource = geometry.toWorld.inverse() * grid.toWorld;
    parallelFor(grid.shape.voxels(), [&](Index voxel) {
        const Index source = geometry.nearest(toSource * grid.place(voxel).cast<double>());
        result.values[voxel] = source < 0 ? 0 : values[source];
    });
    return result;
}

std::vector<int> Mask::slots() const {
    std::vector<int> result(geometry.shape.voxels(), -1);
    for (int slot = 0; slot < size(); ++slot) result[voxels[slot]] = slot;
    return result;
}

Index Mask::slotAt(const Point& world) const {
    const Index voxel = geometry.voxelAt(world);
    const auto found = std::ranges::lower_bound(voxels, voxel);
    return found != voxels.end() && *found == voxel ? found - voxels.begin() : -1;
}

Eigen::AlignedBox3d Mask::bounds() const {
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

Image Mask::unpack(std::span<const float> values, float outside) const {
    Image image{geometry, std::vector<float>(geometry.shape.voxels(), outside)};
    for (Index slot = 0; slot < size(); ++slot) image.values[voxels[slot]] = values[slot];
    return image;
}

std::vector<float> Mask::pack(std::span<const float> volume) const {
    std::vector<float> values(voxels.size());
    std::ranges::transform(voxels, values.begin(), [&](int voxel) { return volume[voxel]; });
    return values;
}

} // namespace boldscope
