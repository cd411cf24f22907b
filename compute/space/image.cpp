#include "compute/space/image.hpp"

#include "compute/core/parallel.hpp"

namespace boldscope {

Image Image::onGrid(const Geometry& grid, const Mapping& gridToImage) const {
    const Geometry inOwnWorld{grid.shape, gridToImage.affine(grid.space, geometry.space) * grid.toWorld};
    if (geometry.sameGrid(inOwnWorld)) return {grid, values};
    Image result{grid, std::vector<float>(grid.shape.voxels())};
    const Transform toSource = geometry.toWorld.inverse() * inOwnWorld.toWorld;
    parallelFor(grid.shape.voxels(), [&](Index voxel) {
        const Index source = geometry.nearest(toSource * grid.place(voxel).cast<double>());
        result.values[voxel] = source < 0 ? 0 : values[source];
    });
    return result;
}

Image Image::placedBy(const Mapping& mapping) const {
    return {{geometry.shape, mapping.affine(geometry.space, mapping.to()) * geometry.toWorld, mapping.to()}, values};
}

} // namespace boldscope
