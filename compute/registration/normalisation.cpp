#include "compute/registration/normalisation.hpp"

#include "compute/core/parallel.hpp"
#include "compute/preprocess/neighbours.hpp"

namespace boldscope {
namespace {

/// A voxel of the template is kept if at least this much of its weight falls in the run's mask.
constexpr float leastWeightInMask = 0.5F;

Eigen::Vector3i placeOfCorner(int corner) { return {corner & 1, corner >> 1 & 1, corner >> 2}; }

/// Returns the step to the voxel itself, and those to the 13 neighbours that follow it in memory.
std::vector<Eigen::Vector3i> forwardSteps() {
    std::vector<Eigen::Vector3i> steps;
    for (int cell = 13; cell < 27; ++cell) steps.emplace_back(cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1);
    return steps;
}

/// Returns the place among those of the step from one corner of a cube to a later one.
int stepBetween(int corner, int later) {
    return (placeOfCorner(later) - placeOfCorner(corner)).dot(Eigen::Vector3i(1, 3, 9));
}

} // namespace

Normalisation::Normalisation(const Domain& native, const Domain& target, const Mapping& toRun)
    : domain{target.geometry, {}}, native_(native) {
    const auto slots = native.slots();
    const Route toNative = voxelRoute(target.geometry, toRun, native.geometry);
    for (const int voxel : target.voxels) {
        const Point position = toNative(target.geometry.place(voxel).cast<double>());
        const Point low = position.array().floor();
        Corners corners{};
        float total = 0;
        for (int corner = 0; corner < 8; ++corner) {
            const Point place = low + placeOfCorner(corner).cast<double>();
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
    coverage_ = static_cast<double>(domain.size()) * std::abs(toNative.affinePart().linear().determinant()) /
                static_cast<double>(native.size());
}

void Normalisation::interpolate(const float* from, float* to) const {
    for (const Corners& corners : corners_) {
        float sum = 0;
        for (int corner = 0; corner < 8; ++corner) sum += corners.weights[corner] * from[corners.slots[corner]];
        *to++ = sum;
    }
}

std::vector<float> Normalisation::variances(const std::vector<float>& spreads, const Buffer<float>& products) const {
    std::vector<float> scales(spreads.size());
    for (std::size_t slot = 0; slot < scales.size(); ++slot)
        scales[slot] = products.data[slot] > 0 ? spreads[slot] / std::sqrt(products.data[slot]) : 0;
    std::array<std::array<const float*, 8>, 8> between{};
    for (int corner = 0; corner < 8; ++corner) {
        for (int later = corner; later < 8; ++later) between[corner][later] = products.row(stepBetween(corner, later));
    }
    std::vector<float> result(domain.size());
    parallelFor(domain.size(), [&](Index slot) {
        const auto& [slots, weights] = corners_[slot];
        std::array<float, 8> scaled{};
        for (int corner = 0; corner < 8; ++corner) scaled[corner] = weights[corner] * scales[slots[corner]];
        float variance = 0;
        for (int corner = 0; corner < 8; ++corner) {
            float sum = scaled[corner] * between[corner][corner][slots[corner]];
            for (int later = corner + 1; later < 8; ++later)
                sum += 2 * scaled[later] * between[corner][later][slots[corner]];
            variance += scaled[corner] * sum;
        }
        result[slot] = variance;
    });
    return result;
}

StatMap Normalisation::resample(Backend& backend, const StatMap& map, const Buffer<float>& residuals) const {
    const auto products = neighbourCovariances(backend, residuals, native_, forwardSteps()).products;
    const bool isF = map.distribution.kind == StatisticKind::F;
    std::vector<float> spreads = isF ? products.readRow(0) : map.variance;
    for (float& spread : spreads) spread = std::sqrt(spread);
    std::vector<float> variance = variances(spreads, products);

    StatMap result{.name = map.name, .distribution = map.distribution, .statistic = std::vector<float>(domain.size())};
    std::vector<float> moved(domain.size());
    const auto tAt = [&](Index slot) { return variance[slot] > 0 ? moved[slot] / std::sqrt(variance[slot]) : 0; };
    // Each component of F is treated as the t of an effect with the contrast's mean variance.
    for (Index row = 0; row < map.components.rows; ++row) {
        std::vector<float> effect = backend.downloadRow(map.components, row);
        std::ranges::transform(effect, spreads, effect.begin(), std::multiplies<>());
        interpolate(effect.data(), moved.data());
        for (Index slot = 0; slot < domain.size(); ++slot)
            result.statistic[slot] += tAt(slot) * tAt(slot) / static_cast<float>(map.components.rows);
    }
    if (!isF) {
        interpolate(map.effect.data(), moved.data());
        for (Index slot = 0; slot < domain.size(); ++slot) result.statistic[slot] = tAt(slot);
        result.effect = std::move(moved);
        result.variance = std::move(variance);
    }
    result.z = map.distribution.toZ(result.statistic);
    return result;
}

Buffer<float> Normalisation::resample(Backend& backend, const Buffer<float>& series) const {
    const auto native = backend.download(series);
    const auto moved = hostBuffer(native.rows, domain.size());
    parallelFor(native.rows, [&](Index scan) { interpolate(native.row(scan), moved.row(scan)); });
    return backend.upload(moved);
}

} // namespace boldscope
