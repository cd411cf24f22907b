#include "compute/anatomy/noisy_air.hpp"
#include "compute/anatomy/tissues.hpp"
#include "compute/registration/coregistration.hpp"
#include "compute/registration/lattice.hpp"
#include "compute/registration/starts.hpp"
#include "compute/registration/unfolding.hpp"
#include "compute/registration/warp_fit.hpp"
#include "tests/compute/every_backend.hpp"

namespace boldscope {
namespace {

/// Returns how far out a point lies in the phantom's brain, whose surface is at 1.
double radiusOf(const Point& at) { return at.cwiseQuotient(Point(46, 54, 42)).norm(); }

/// A brain given by a formula, so that warps are planted with no interpolator at all. Its folds lie from −1 to 1.
double foldsAt(const Point& at) {
    return (std::sin(0.4 * at.x() + 2 * std::sin(0.11 * at.y())) +
            std::sin(0.37 * at.y() + 2 * std::cos(0.13 * at.z())) +
            std::cos(0.33 * at.z() + 2 * std::sin(0.09 * at.x() + 1))) /
           3;
}

double brainAt(const Point& at, double contrast) {
    return (1000 + contrast * foldsAt(at)) / (1 + std::exp(30 * (radiusOf(at) - 1)));
}

template <class Value> Image imageOf(double spacingMm, const Value& valueAt) {
    const int count = static_cast<int>(132 / spacingMm);
    Geometry grid{{count, count + 1, count - 1}};
    grid.toWorld = Eigen::Scaling(spacingMm) * Transform(Eigen::Translation3d(-grid.centre()));
    return Image::of(
        grid, [&](Index voxel, const Point& /*place*/) { return static_cast<float>(valueAt(grid.worldOf(voxel))); });
}

Domain within(const Geometry& grid, double radius) {
    return Domain::where(grid, [&](int voxel) { return radiusOf(grid.worldOf(voxel)) < radius; });
}

double meanOver(const Domain& domain, const std::function<double(const Point&)>& valueAt) {
    double sum = 0;
    for (const int voxel : domain.voxels) sum += valueAt(domain.geometry.worldOf(voxel));
    return sum / static_cast<double>(domain.size());
}

/// Takes a point of the moving image to the same anatomy in the fixed one.
Point planted(const Point& at) {
    return at + 3.5 * Point(std::sin(0.06 * at.y()), std::cos(0.07 * at.z() + 1), std::sin(0.05 * (at.x() + at.z())));
}

constexpr std::array testLevels{WarpLevel{.spacingMm = 4, .iterations = 30},
                                WarpLevel{.spacingMm = 2, .iterations = 30}};

TEST_P(EveryBackend, APlantedWarpIsRecoveredThroughShadingAndInvertsExactly) {
    const Image fixed = imageOf(2, [](const Point& at) { return brainAt(at, 500); });
    const Image moving =
        imageOf(2, [](const Point& at) { return 0.01 * brainAt(planted(at), 300) * std::exp(0.008 * at.x()); });
    const WarpFit fit =
        fitWarp(backend(), fixed, within(fixed.geometry, 1.1), moving, Transform::Identity(), testLevels);
    const Warp& warp = *fit.warp;
    const Domain inner = within(fixed.geometry, 0.9);
    EXPECT_GT(meanOver(inner, [](const Point& at) { return (planted(at) - at).norm(); }), 4);
    EXPECT_LT(meanOver(inner, [&](const Point& at) { return (planted(warp(at)) - at).norm(); }), 1.2);
    EXPECT_EQ(fit.folds, 0);
    const Domain all = within(fixed.geometry, 9);
    EXPECT_EQ(meanOver(all, [&](const Point& at) { return warp.jacobianAt(at) > 0; }), 1);
    const Route route = Route(rigidTransform({1, 2, 3}, {9, 0, 5}, Point::Zero()))
                            .then(Route(fit.warp))
                            .then(Transform(Eigen::Scaling(1.1)));
    EXPECT_EQ(
        meanOver(all, [&, back = route.inverse()](const Point& at) { return (back(route(at)) - at).norm() < 0.05; }),
        1);
}

TEST_P(EveryBackend, WhatIsNotKnownDoesNotBendAWarp) {
    const Point centre(15, 10, 0);
    const Image fixed = imageOf(2, [](const Point& at) { return brainAt(at, 500); });
    const Domain hurt =
        Domain::where(fixed.geometry, [&](int voxel) { return (fixed.geometry.worldOf(voxel) - centre).norm() < 16; });
    const auto bendBy = [&](const Image& moving, const Domain& where) {
        const auto warp =
            fitWarp(backend(), fixed, within(fixed.geometry, 1.1), moving, Transform::Identity(), testLevels).warp;
        return meanOver(where, [&](const Point& at) { return ((*warp)(at)-at).norm(); });
    };
    Image moving = fixed;
    for (const int voxel : hurt.voxels)
        moving.values[voxel] = static_cast<float>(brainAt(0.6 * fixed.geometry.worldOf(voxel), 900));
    EXPECT_GT(bendBy(moving, hurt), 2);
    for (const int voxel : hurt.voxels) moving.values[voxel] = NAN;
    EXPECT_LT(bendBy(moving, hurt), 0.4);
    const Image cut = fixed.onGrid(fixed.geometry.partAround({Point(-99, -99, -12), Point::Constant(99)}));
    EXPECT_LT(bendBy(cut, within(fixed.geometry, 1)), 0.4);
}

TEST_P(EveryBackend, TheLatticesKernelsAreTheExplicitSums) {
    const Lattice lattice(backend(), {Point::Zero(), Point(9, 5, 4)}, {}, 1);
    const Geometry& grid = lattice.grid;
    const Matrix values = normal(3, grid.shape.voxels());
    const Matrix shifts = normal(3, grid.shape.voxels());
    const Transform turn = rigidTransform({0.3, -0.4, 0.2}, {5, 10, -7}, grid.centre());
    const LineFilter taps = gaussianFilter(1.5);
    const auto sampled = lattice.zeros(3);
    const auto filtered = lattice.zeros(3);
    lattice.sample({grid, put(values)}, {.field = put(shifts), .gain = 2, .sampled = sampled}, turn);
    const Matrix gotSampled = get(sampled);
    for (int axis = 0; axis < 3; ++axis) {
        lattice.filter(put(values), axis, taps, filtered);
        const Matrix gotFiltered = get(filtered);
        for (int x = 5; x < 16; ++x) {
            const Index voxel = grid.shape.at(x, 8, 7 + axis);
            double sum = 0;
            for (int i = -3; i <= 3; ++i)
                sum += std::exp(-i * i / 4.5) * values(axis, voxel + i * grid.shape.step(axis));
            EXPECT_NEAR(gotFiltered(axis, voxel), sum * taps.weights[0], 1e-5);
            const Point place = grid.toWorld.inverse() * turn * (grid.worldOf(voxel) + Point(shifts.col(voxel)));
            const auto valueOf = [&](Index at) { return static_cast<float>(values(axis, at)); };
            EXPECT_NEAR(gotSampled(axis, voxel), 2 * grid.interpolate(place, valueOf), 1e-4);
        }
    }
}

TEST_P(EveryBackend, ASlabFindsItsPlaceByItsDetailAndOneWithoutAnyIsNotGuessed) {
    const Transform truth = rigidTransform({9, -24, 17}, {4, -3, 5}, Point::Zero());
    const Image t1 = imageOf(2, [&, back = truth.inverse()](const Point& at) { return brainAt(back * at, 500); });
    const auto match = [&](double contrast) {
        const Image whole = imageOf(3, [&](const Point& at) { return brainAt(at, contrast); });
        const Image slab = whole.onGrid(whole.geometry.partAround({Point(-99, -99, -4), Point(99, 99, 22)}));
        return coregister(backend(), slab, within(slab.geometry, 1), t1, {.ignorePolarity = true});
    };
    const Match found = match(-200);
    EXPECT_EQ(found.flaw, Flaw::None);
    EXPECT_LT(found.detail, -0.8);
    EXPECT_LT(
        meanOver(within(t1.geometry, 0.5), [&](const Point& at) { return (found.transform * at - truth * at).norm(); }),
        0.3);
    EXPECT_NE(match(0).flaw, Flaw::None);
}

TEST(Registrations, ABrainTooSmallToHaveAnInsideHasNoDetail) {
    Image small = imageOf(3, [](const Point& at) { return brainAt(at, 200); });
    Domain brain = within(small.geometry, 1);
    brain.geometry.toWorld = small.geometry.toWorld = Eigen::Scaling(0.08) * small.geometry.toWorld;
    EXPECT_EQ(coregister(*makeCpuBackend(), small, brain, small, {.ignorePolarity = true}).detail, 0);
}

TEST(Warps, AFoldIsSmoothedAwayAndTheRestIsLeftAlone) {
    const WarpField field{.grid = {{24, 24, 24}}, .shifts = hostBuffer(3, Index{24} * 24 * 24), .rim = 2};
    const auto middle = static_cast<int>(field.grid.shape.at(12, 12, 12));
    field.shifts.data[middle + 1] = -4;
    field.shifts.data[field.grid.shape.at(4, 4, 4)] = 0.5F;
    EXPECT_LT(Warp({field}).jacobianAt({12, 12, 12}), 0);
    EXPECT_TRUE(unfold(field, {middle}).empty());
    EXPECT_EQ(
        meanOver(within(field.grid, 9), [warp = Warp({field})](const Point& at) { return warp.jacobianAt(at) > 0; }),
        1);
    EXPECT_EQ(field.shifts.data[field.grid.shape.at(4, 4, 4)], 0.5F);
}

TEST(Anatomy, TissuesAndTheBiasFieldAreRecovered) {
    const auto tissueAt = [](const Point& at) { return int{foldsAt(at) > -0.45} + int{foldsAt(at) > 0.15}; };
    const auto brightnessAt = [&](const Point& at) { return std::array{300, 700, 1000}.at(tissueAt(at)); };
    Image t1 = imageOf(
        2, [&](const Point& at) { return brightnessAt(at) * std::exp(0.004 * at.x() - 0.00006 * at.y() * at.y()); });
    std::mt19937 random(1);
    for (float& value : t1.values) value += static_cast<float>(random() % 100) - 50;
    const Domain brain = within(t1.geometry, 1);
    const Tissues found = segment(t1, Mapping(), {.brain = brain.filled(), .grey = nullptr, .white = nullptr}, nullptr);
    EXPECT_EQ(found.mask().values, brain.filled().values);
    const auto valueAt = [&](const Image& image, const Point& at) {
        return image.values[image.geometry.voxelAt({at})];
    };
    EXPECT_GT(meanOver(brain, [&](const Point& at) { return valueAt(found.probabilities.at(tissueAt(at)), at); }),
              0.98);
    const auto gainAt = [&](const Point& at) {
        return valueAt(found.corrected, at) / static_cast<float>(brightnessAt(at));
    };
    const double gain = meanOver(brain, gainAt);
    EXPECT_LT(std::abs(meanOver(brain, [&](const Point& at) { return (gainAt(at) / gain - 1) * at.x() / 20; })), 0.005);
}

TEST(Anatomy, OnlyAirThatIsNoiseIsBlanked) {
    const Image clean = imageOf(1.5, [](const Point& at) { return radiusOf(at) < 1 ? brainAt(at, 500) : 0; });
    Image image = clean;
    EXPECT_FALSE(blankNoisyAir(image));
    std::mt19937 random(1);
    for (float& value : image.values) value = value == 0 ? static_cast<float>(random() % 1500) : value;
    ASSERT_TRUE(blankNoisyAir(image));
    const auto isBlank = [&](const Point& at) { return image.values[image.geometry.voxelAt({at})] == 0; };
    EXPECT_EQ(meanOver(within(image.geometry, 0.9), isBlank), 0);
    EXPECT_GT(meanOver(within(image.geometry, 9), [&](const Point& at) { return radiusOf(at) < 1.1 || isBlank(at); }),
              0.999);
}

} // namespace
} // namespace boldscope
