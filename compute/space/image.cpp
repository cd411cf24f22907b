#include "compute/space/image.hpp"

namespace boldscope {
namespace {

/// Crops or pads an image to a grid whose first voxel is the image's voxel `first`.
Image shifted(const Image& image, const Geometry& grid, const Eigen::Vector3i& first) {
    const Shape from = image.geometry.shape;
    Image result{grid, std::vector<float>(grid.shape.voxels())};
    const Index begin = std::max(0, -first.x());
    const Index count = std::min(grid.shape.x, from.x - first.x()) - begin;
    parallelFor(Index{grid.shape.y} * grid.shape.z, [&](Index row) {
        const Index source = image.geometry.nearest((grid.place(row * grid.shape.x + begin) + first).cast<double>());
        if (count > 0 && source >= 0)
            std::copy_n(&image.values[source], count, &result.values[row * grid.shape.x + begin]);
    });
    return result;
}

} // namespace

Route voxelRoute(const Geometry& from, const Mapping& mapping, const Geometry& to) {
    return Route(from.toWorld).then(mapping.route(from.space, to.space)).then(to.toWorld.inverse());
}

Image Image::onGrid(const Geometry& grid, const Mapping& gridToImage) const {
    const Route toSource = voxelRoute(grid, gridToImage, geometry);
    const Point first = toSource(Point::Zero()).array().round();
    if (toSource.isAffine() && first.cwiseAbs().maxCoeff() < static_cast<double>(geometry.shape.voxels()) &&
        Geometry{grid.shape, geometry.toWorld * toSource.affinePart()}.sameGrid(
            {grid.shape, geometry.toWorld * Eigen::Translation3d(first)}))
        return shifted(*this, grid, first.cast<int>());
    return of(grid, [&](Index /*voxel*/, const Point& place) {
        const Index source = geometry.nearest(toSource(place));
        return source < 0 ? 0 : values[source];
    });
}

Image Image::interpolatedOn(const Geometry& grid, const Mapping& gridToImage) const {
    return of(grid, [&, toSource = voxelRoute(grid, gridToImage, geometry)](Index /*voxel*/, const Point& place) {
        const float value = sample(toSource(place));
        return std::isnan(value) ? 0 : value;
    });
}

} // namespace boldscope
