#include "compute/registration/normalisation.hpp"
#include "compute/registration/starts.hpp"

#include <gtest/gtest.h>
#include <random>

namespace boldscope {
namespace {

const Space ofRun{.origin = "run.nii"};
const Space ofT1{.origin = "t1.nii"};

TEST(Spaces, MappingsComposeAndInvertAsTheirTransformsDo) {
    std::mt19937 random(1);
    const auto point = [&] {
        return Point(Point::NullaryExpr([&] { return static_cast<double>(random() % 60) - 30; }));
    };
    for (int trial = 0; trial < 20; ++trial) {
        const Mapping toT1(Space::standard(), ofT1, rigidTransform(point(), point(), point()) * Eigen::Scaling(0.9));
        const Mapping toRun(ofT1, ofRun, rigidTransform(point(), point(), point()));
        const Position start{point(), Space::standard()};
        const Position end = toT1.then(toRun)(start);
        EXPECT_LT((end.in(ofRun)-toRun(toT1(start)).in(ofRun)).norm(), 1e-9);
        EXPECT_LT((toT1.then(toRun).inverse()(end).in(Space::standard()) - start.millimetres).norm(), 1e-9);
    }
}

TEST(Spaces, TwoAreNeverMixedWithoutTheMappingBetweenThem) {
    const Mapping runToT1(ofRun, ofT1, Transform(Eigen::Translation3d(1, 0, 0)));
    const Image t1{{.shape = {3, 1, 1}, .space = ofT1}, {10, 20, 30}};
    const Domain mask{{.shape = {3, 1, 1}, .space = ofRun}, {0, 1}};
    EXPECT_EQ(t1.onGrid(mask.geometry, runToT1).values, (std::vector<float>{20, 30, 0}));
    EXPECT_EQ(t1.interpolatedOn(mask.geometry, runToT1).values, (std::vector<float>{20, 30, 0}));

    EXPECT_THROW(t1.onGrid(mask.geometry), SpaceMismatch);
    EXPECT_THROW(t1.onGrid(mask.geometry, runToT1.inverse()), SpaceMismatch);
    EXPECT_THROW(mask.slotAt(runToT1(mask.positionOf(0))), SpaceMismatch);
    EXPECT_THROW(runToT1.then(runToT1), SpaceMismatch);
    EXPECT_THROW(Normalisation(mask, {t1.geometry, {0}}, runToT1), SpaceMismatch);
}

} // namespace
} // namespace boldscope
