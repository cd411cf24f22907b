#include "compute/registration/normalisation.hpp"

#include "compute/core/parallel.hpp"

namespace boldscope {
namespace {

/// A voxel of the template is kept if at least this much of its weight falls in the run's mask.
constexpr float leastWeightInMask = 0.5F;

} // namespace

Normalisation::Normalisation(const Domain& native, const Domain& target, const Mapping& toRun)
    : domain{target.geometry, {}} {
    const auto slots = native.slots();
    const Transform toNative = native.geometry.toWorld.inverse() *
                               toRun.affine(target.geometry.space, native.geometry.space) * target.geometry.toWorld;
    for (const int voxel : target.voxels) {
        const Point position = toNative * target.geometry.place(voxel).cast<double>();
        const Point low = position.array().floor();
        Corners corners{};
        float total = 0;
        for (int corner = 0; corner < 8; ++corner) {
            const Point place = low + Point(corner & 1, corner >> 1 & 1, corner >> 2);
            const Index source = native.geometry.nearest(place);
            if (source < 0 || slots[source] < 0) continue;
            corners.slots[corner] = slots[source];
            corners.weights[corner] = static_cast<float>((1 - (position - place).array().abs()).prod());
            total += corners.weights[corner];
        }
        if (total < leastWeightInMask) continue;
        for (float& weight : corners.weights) weight /= total;
        domain.voxels.push_back(voxel);
        corners_.push_back(corners);
    }
    coverage_ = static_cast<double>(domain.size()) * std::abs(toNative.linear().determinant()) /
                static_cast<double>(native.size());
}

void Normalisation::interpolate(const float* from, float* to) const {
    for (const Corners& corners : corners_) {
        float sum = 0;
        for (int corner = 0; corner < 8; ++corner) sum += corners.weights[corner] * from[corners.slots[corner]];
        *to++ = sum;
    }
}

StatMap Normalisation::resample(const StatMap& map) const {
    const auto resampled = [&](const std::vector<float>& values) {
        std::vector<float> result(values.empty() ? 0 : domain.size());
        if (!values.empty()) interpolate(values.data(), result.data());
        return result;
    };
    StatMap result{.name = map.name,
                   .distribution = map.distribution,
                   .statistic = resampled(map.statistic),
                   .effect = resampled(map.effect),
                   .variance = resampled(map.variance)};
    for (std::size_t slot = 0; slot < result.effect.size(); ++slot) {
        result.statistic[slot] = result.variance[slot] > 0 ? result.effect[slot] / std::sqrt(result.variance[slot]) : 0;
    }
    result.z = map.distribution.toZ(result.statistic);
    return result;
}

Buffer<float> Normalisation::resampleResiduals(Backend& backend, const Buffer<float>& residuals) const {
    const auto native = backend.download(residuals);
    const auto moved = hostBuffer(native.rows, domain.size());
    parallelFor(native.rows, [&](Index scan) { interpolate(native.row(scan), moved.row(scan)); });
    auto result = backend.upload(moved);
    backend.run(Residuals{.series = result, .centred = false, .length = 1, .residuals = result});
    return result;
}

} // namespace boldscope
