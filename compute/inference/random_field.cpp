#include "compute/inference/random_field.hpp"

#include "compute/preprocess/neighbours.hpp"

#include <bit>
#include <numbers>

namespace boldscope {
namespace {

/// The Euler characteristic densities of dimension 0 to 3 at a threshold.
std::array<double, 4> densities(const Distribution& distribution, double z) {
    const double unit = std::sqrt(4 * std::numbers::ln2 / (2 * std::numbers::pi));
    const double root2Pi = std::sqrt(2 * std::numbers::pi);
    const double u = distribution.fromZ(z);
    const double v = distribution.dof;
    std::array<double, 4> density{upperTail(z)};
    if (distribution.kind == StatisticKind::Z) {
        const double fall = std::exp(-u * u / 2) / root2Pi;
        density = {density[0], fall, fall * u, fall * (u * u - 1)};
    } else if (distribution.kind == StatisticKind::T) {
        const double fall = std::pow(1 + u * u / v, (1 - v) / 2) / root2Pi;
        const double ratio = std::exp(std::lgamma((v + 1) / 2) - std::lgamma(v / 2)) / std::sqrt(v / 2);
        density = {density[0], fall, fall * ratio * u, fall * ((v - 1) / v * u * u - 1)};
    } else {
        const double k = distribution.effectDof;
        const double x = k * u / v;
        const auto term = [&](double d) {
            return std::pow(2, 1 - d / 2) *
                   std::exp(std::lgamma((v + k - d) / 2) - std::lgamma(v / 2) - std::lgamma(k / 2) +
                            (k - d) / 2 * std::log(x) - (v + k - 2) / 2 * std::log1p(x));
        };
        density = {density[0], term(1), term(2) * ((v - 1) * x - (k - 1)),
                   term(3) * ((v - 1) * (v - 2) * x * x - (2 * v * k - v - k - 1) * x + (k - 1) * (k - 2))};
    }
    for (int d = 1; d < 4; ++d) density[d] *= std::pow(unit, d);
    return density;
}

/// The voxel one step further along each axis in the bit set `axes`, or −1.
int stepped(const Domain& mask, const std::vector<int>& slots, int voxel, const Eigen::Vector3i& place, unsigned axes) {
    const Shape shape = mask.geometry.shape;
    for (int axis = 0; axis < 3; ++axis) {
        if ((axes >> axis & 1U) == 0) continue;
        if (place[axis] + 1 == shape[axis]) return -1;
        voxel += static_cast<int>(shape.step(axis));
    }
    return slots[voxel];
}

} // namespace

Point estimateSmoothness(Backend& backend, const Buffer<float>& unitResiduals, const Domain& mask, double dof) {
    const auto [neighbours, products] = neighbourCovariances(
        backend, unitResiduals, mask, {Eigen::Vector3i::UnitX(), Eigen::Vector3i::UnitY(), Eigen::Vector3i::UnitZ()});
    Point fwhm = Point::Ones();
    for (int axis = 0; axis < 3; ++axis) {
        double sum = 0;
        double pairs = 0;
        for (int slot = 0; slot < mask.size(); ++slot) {
            if (neighbours.row(axis)[slot] == slot) continue;
            sum += products.row(axis)[slot];
            ++pairs;
        }
        if (pairs == 0) continue;
        // Residuals scaled by their own estimated length look rougher than the noise, by (ν − 1) / (ν − 2).
        const double roughness = (1 - sum / pairs) * std::max(dof - 2, 1.0) / std::max(dof - 1, 1.0);
        fwhm[axis] = std::sqrt(-2 * std::numbers::ln2 / std::log(std::clamp(1 - roughness, 1e-6, 1 - 1e-9)));
    }
    return fwhm;
}

Resels reselsOf(const Domain& mask, const Point& fwhmVoxels) {
    // Points, edges, faces and cubes of the lattice that lie wholly in the mask, by the set of axes that they span.
    std::array<double, 8> cells{};
    const auto slots = mask.slots();
    for (const int voxel : mask.voxels) {
        const Eigen::Vector3i place = mask.geometry.place(voxel);
        std::array<bool, 8> whole{};
        for (unsigned axes = 0; axes < 8; ++axes) {
            whole[axes] = stepped(mask, slots, voxel, place, axes) >= 0;
            for (unsigned part = 1; part < axes; ++part)
                whole[axes] = whole[axes] && ((part & ~axes) != 0 || whole[part]);
            cells[axes] += whole[axes] ? 1 : 0;
        }
    }
    Resels resels{};
    for (unsigned axes = 0; axes < 8; ++axes) {
        double size = 1;
        for (int axis = 0; axis < 3; ++axis) size /= (axes >> axis & 1U) != 0 ? fwhmVoxels[axis] : 1;
        for (unsigned larger = axes; larger < 8; ++larger) {
            if ((larger & axes) == axes)
                resels[std::popcount(axes)] += (std::popcount(larger ^ axes) % 2 == 0 ? size : -size) * cells[larger];
        }
    }
    return resels;
}

double randomFieldP(const Distribution& distribution, const Resels& resels, double z) {
    const auto density = densities(distribution, z);
    double expected = 0;
    for (int d = 0; d < 4; ++d) expected += resels[d] * density[d];
    return -std::expm1(-expected);
}

double randomFieldThreshold(const Distribution& distribution, const Resels& resels, double level) {
    double low = zOfUpperTail(level);
    double high = 12;
    for (int step = 0; step < 32; ++step) {
        const double z = (low + high) / 2;
        (randomFieldP(distribution, resels, z) <= level ? high : low) = z;
    }
    return high;
}

} // namespace boldscope
