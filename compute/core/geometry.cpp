#include "compute/core/geometry.hpp"

#include "compute/core/parallel.hpp"

namespace boldscope {

float Image::sample(const Point& inVoxels) const {
    const Shape shape = geometry.shape;
    Index corner = 0;
    std::array<Index, 3> step{};
    std::array<float, 3> fraction{};
    for (int axis = 0; axis < 3; ++axis) {
        const double last = shape[axis] - 1;
        if (!(inVoxels[axis] >= -0.5 && inVoxels[axis] < last + 0.5)) return std::numeric_limits<float>::quiet_NaN();
        const double position = std::clamp(inVoxels[axis], 0.0, last);
        const auto low = static_cast<Index>(position);
        corner += low * shape.step(axis);
        fraction[axis] = static_cast<float>(position - static_cast<double>(low));
        step[axis] = fraction[axis] > 0 ? shape.step(axis) : 0;
    }
    const auto between = [](float a, float b, float share) { return a + share * (b - a); };
    const auto alongX = [&](Index at) { return between(values[at], values[at + step[0]], fraction[0]); };
    const auto alongY = [&](Index at) { return between(alongX(at), alongX(at + step[1]), fraction[1]); };
    return between(alongY(corner), alongY(corner + step[2]), fraction[2]);
}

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
