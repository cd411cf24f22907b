#include "compute/registration/lattice.hpp"

#include <numeric>

namespace boldscope {
namespace {

LineFilter summingToOne(LineFilter filter) {
    const std::span weights(filter.weights);
    const float sum = 2 * std::reduce(weights.begin(), weights.end()) - weights[0];
    for (float& weight : weights) weight /= sum;
    return filter;
}

} // namespace

LineFilter gaussianFilter(double sigma) {
    LineFilter filter{.radius = std::min(mostFilterRadius, static_cast<int>(std::ceil(2 * sigma)))};
    for (int i = 0; i <= filter.radius; ++i)
        filter.weights[i] = static_cast<float>(std::exp(-i * i / (2 * sigma * sigma)));
    return summingToOne(filter);
}

LineFilter boxFilter(int radius) {
    assert(radius <= mostFilterRadius);
    LineFilter filter{.radius = radius};
    std::fill_n(filter.weights, radius + 1, 1);
    return summingToOne(filter);
}

Lattice::Lattice(Backend& backend, const Eigen::AlignedBox3d& box, const Space& space, double spacingMm)
    : backend_(backend) {
    // The field fades out between the box and the slices that are never written.
    const int rim = mostFilterRadius + static_cast<int>(std::min(4.0, 2 * (spacingMm - 1)));
    const Point first = (box.min() / spacingMm).array().floor() - rim;
    const Eigen::Vector3i size = ((box.max() / spacingMm - first).array().ceil() + rim + 1).cast<int>();
    const Shape shape{static_cast<int>(roundUp(size.x(), segmentVoxels)), size.y(), size.z()};
    grid = {shape, Transform(Eigen::Scaling(spacingMm)) * Eigen::Translation3d(first), space};

    // A band of rows is taken through all slices before the next, so that neighbours along z are still in a cache.
    constexpr int bandRows = 16;
    std::vector<int> starts;
    for (int band = 1; band < shape.y - 1; band += bandRows) {
        for (int z = mostFilterRadius; z < shape.z - mostFilterRadius; ++z) {
            const Index end = shape.at(0, std::min(band + bandRows, shape.y - 1), z);
            for (Index start = shape.at(0, band, z); start < end; start += segmentVoxels)
                starts.push_back(static_cast<int>(start));
        }
    }
    use(std::move(starts));
}

void Lattice::use(std::vector<int> starts) {
    starts.resize(starts.size() / 2 * 2);
    starts_ = backend_.upload(starts);
    startsOnHost_ = std::move(starts);
}

void Lattice::keepWhereAbove(In onHost, float level) {
    std::vector<int> starts = startsOnHost_;
    parallelFor(std::ssize(starts), [&](Index i) {
        if (std::ranges::max(rowOf(onHost).subspan(starts[i], segmentVoxels)) <= level) starts[i] = -1;
    });
    std::erase(starts, -1);
    use(std::move(starts));
}

void Lattice::sample(const Volumes& volumes, SampleWarped kernel, const Transform& toVolumes) const {
    kernel.volumes = volumes.scans;
    kernel.from = volumes.geometry.shape;
    kernel.part = part();
    Eigen::Matrix<float, 3, 4, Eigen::RowMajor>::Map(kernel.map) =
        (volumes.geometry.toWorld.inverse() * toVolumes * grid.toWorld).affine().cast<float>();
    backend_.run(kernel);
}

void Lattice::filter(In volumes, int axis, const LineFilter& taps, Out filtered) const {
    backend_.run(FilterLines{.volumes = volumes, .axis = axis, .filter = taps, .part = part(), .filtered = filtered});
}

} // namespace boldscope
