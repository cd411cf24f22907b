#include "compute/preprocess/resampling.hpp"

#include <numbers>
#include <numeric>

namespace boldscope {
namespace {

constexpr int fewestVoxelsAfterShrinking = 14;

Buffer<float> voxelMaps(Backend& backend, const Geometry& from, const std::vector<Transform>& transforms,
                        const Geometry& grid) {
    const auto maps = hostBuffer(std::ssize(transforms), 12);
    const Transform toSource = from.toWorld.inverse();
    for (Index i = 0; i < maps.rows; ++i) {
        Eigen::Matrix<float, 3, 4, Eigen::RowMajor>::Map(maps.row(i)) =
            (toSource * transforms[i] * grid.toWorld).affine().cast<float>();
    }
    return backend.upload(maps);
}

/// The inverse of the cubic B-spline's own blur, cut where it has fallen below float32's precision for images.
std::vector<float> splinePrefilter() {
    constexpr int radius = 9;
    std::vector<double> taps(2 * radius + 1);
    for (int i = -radius; i <= radius; ++i) taps[radius + i] = std::pow(std::numbers::sqrt3 - 2, std::abs(i));
    const double sum = std::reduce(taps.begin(), taps.end());
    for (double& tap : taps) tap /= sum;
    return {taps.begin(), taps.end()};
}

} // namespace

Buffer<float> withSpareRows(Backend& backend, Index rows, Index columns) {
    const auto all = backend.allocate(rows + 2, columns);
    const auto blank = backend.zeros(1, columns);
    for (const Index row : {Index{0}, rows + 1}) backend.copyRows(blank, all.slice(row, 1));
    return all.part(1, rows);
}

Buffer<float> Resampler::interpolate(Backend& backend, const Volumes& volumes, const std::vector<Transform>& transforms,
                                     const Geometry& grid, bool overwrite) {
    const bool inPlace = overwrite && volumes.geometry.shape == grid.shape;
    auto out = inPlace ? volumes.scans : backend.zeros(volumes.scans.rows, grid.shape.voxels());
    backend.run(Resample{.volumes = volumes.scans,
                         .from = volumes.geometry.shape,
                         .maps = voxelMaps(backend, volumes.geometry, transforms, grid),
                         .prefilter = backend.upload(splinePrefilter()),
                         .margin = -0.5F,
                         .outside = 0,
                         .to = grid.shape,
                         .resampled = out});
    return out;
}

Buffer<float> Resampler::forFilters(Backend& backend, const Volumes& volumes, const std::vector<int>& scans,
                                    const std::vector<Transform>& transforms, const Geometry& grid) {
    auto out = withSpareRows(backend, std::ssize(scans), grid.shape.voxels());
    backend.run(Resample{.volumes = volumes.scans,
                         .from = volumes.geometry.shape,
                         .scans = backend.upload(scans),
                         .maps = voxelMaps(backend, volumes.geometry, transforms, grid),
                         .margin = 0.5F,
                         .outside = std::numeric_limits<float>::quiet_NaN(),
                         .to = grid.shape,
                         .resampled = out});
    return out;
}

Volumes shrunk(Backend& backend, const Volumes& volumes, double spacingMm) {
    const Shape from = volumes.geometry.shape;
    Eigen::Vector3i by;
    for (int axis = 0; axis < 3; ++axis) {
        const int wanted = static_cast<int>(1.25 * spacingMm / volumes.geometry.voxelSize()[axis]);
        by[axis] = std::max(1, std::min(wanted, from[axis] / fewestVoxelsAfterShrinking));
    }
    if (by.isOnes()) return volumes;
    Volumes result = volumes;
    const Point factor = by.cast<double>();
    result.geometry.shape = {from.x / by.x(), from.y / by.y(), from.z / by.z()};
    result.geometry.toWorld =
        volumes.geometry.toWorld * Eigen::Translation3d((factor - Point::Ones()) / 2) * Eigen::Scaling(factor);
    result.scans = backend.zeros(volumes.scans.rows, result.geometry.shape.voxels());
    backend.run(Shrink{.volumes = volumes.scans,
                       .from = from,
                       .factor = {by.x(), by.y(), by.z()},
                       .to = result.geometry.shape,
                       .shrunk = result.scans});
    return result;
}

} // namespace boldscope
