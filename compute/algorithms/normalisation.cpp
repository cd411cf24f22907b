#include "compute/algorithms/normalisation.hpp"

#include "compute/core/parallel.hpp"

namespace boldscope {

Normalisation::Normalisation(const Mask& native, const Mask& target, const Transform& toRun)
    : mask_{target.geometry, {}} {
    const auto slots = native.slots();
    const Transform toNative = native.geometry.toWorld.inverse() * toRun * target.geometry.toWorld;
    for (const int voxel : target.voxels) {
        const Point position = toNative * target.geometry.place(voxel).cast<double>();
        const Point low = position.array().floor();
        Sources sources{};
        float total = 0;
        for (int corner = 0; corner < 8; ++corner) {
            const Point place = low + Point(corner & 1, corner >> 1 & 1, corner >> 2);
            const Index source = native.geometry.nearest(place);
            if (source < 0 || slots[source] < 0) continue;
            sources.slots[corner] = slots[source];
            sources.weights[corner] = static_cast<float>((1 - (position - place).array().abs()).prod());
            total += sources.weights[corner];
        }
        if (total < 0.5F) continue;
        for (float& weight : sources.weights) weight /= total;
        mask_.voxels.push_back(voxel);
        sources_.push_back(sources);
    }
    coverage_ = static_cast<double>(mask_.size()) * std::abs(toNative.linear().determinant()) /
                static_cast<double>(native.size());
}

void Normalisation::interpolate(const float* from, float* to) const {
    for (const Sources& sources : sources_) {
        float sum = 0;
        for (int corner = 0; corner < 8; ++corner) sum += sources.weights[corner] * from[sources.slots[corner]];
        *to++ = sum;
    }
}

StatMap Normalisation::resample(const StatMap& map) const {
    const auto resampled = [&](const std::vector<float>& values) {
        std::vector<float> result(values.empty() ? 0 : mask_.size());
        if (!values.empty()) interpolate(values.data(), result.data());
        return result;
    };
    StatMap result{map.name, map.distribution,      resampled(map.statistic),
                   {},       resampled(map.effect), resampled(map.variance)};
    for (std::size_t slot = 0; slot < result.effect.size(); ++slot) {
        result.statistic[slot] = result.variance[slot] > 0 ? result.effect[slot] / std::sqrt(result.variance[slot]) : 0;
    }
    result.z = map.distribution.toZ(result.statistic);
    return result;
}

Buffer<float> Normalisation::resampleResiduals(Backend& backend, const Buffer<float>& residuals) const {
    const auto native = backend.download(residuals);
    const auto moved = hostBuffer(native.rows, mask_.size());
    parallelFor(native.rows, [&](Index scan) { interpolate(native.row(scan), moved.row(scan)); });
    auto result = backend.upload(moved);
    backend.run(Residuals{result, {}, {}, {}, false, 1, result});
    return result;
}

} // namespace boldscope
