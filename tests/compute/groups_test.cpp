#include "compute/inference/permutation.hpp"
#include "tests/compute/every_backend.hpp"

namespace boldscope {
namespace {

const Contrast firstLessSecond{"d", false, {"c0", "c1"}, Eigen::RowVector2d(1, -1)};

/// Returns a design with a mean for each group, in which the groups follow each other.
Design meansOf(const std::vector<int>& sizes) {
    Grouping groups;
    for (int group = 0; group < std::ssize(sizes); ++group) groups.insert(groups.end(), sizes[group], group);
    const Matrix indicators = indicatorsOf(groups);
    Design design(indicators.rows());
    for (Index group = 0; group < indicators.cols(); ++group)
        design.add("c" + std::to_string(group), Role::Task, indicators.col(group));
    return design;
}

SubjectStructure structureIn(const Design& design, const Contrast& contrast, const Grouping& blocks = {}) {
    return structureOf(design, basisOf(design), contrast, blocks, /*equalVariances=*/false);
}

TEST_P(EveryBackend, TwoGroupsGetWelchsTestAlsoWhenShuffled) {
    const Design design = meansOf({6, 13});
    const Domain mask = wholeMask({5, 3, 3});
    Matrix maps = normal(19, mask.size());
    maps.topRows(6) *= 2;
    const RunFit fit = Fitter(backend(), basisOf(design)).fit(put(maps));
    const auto weights = weightsIn(design, firstLessSecond);
    const SubjectStructure structure = structureIn(design, firstLessSecond);
    const StatMap map = unequalVarianceTest(backend(), fit, weights, structure.varianceGroups, "");
    const NullProblem problem = groupNull(backend(), fit, weights, structure);
    ASSERT_EQ(problem.exchange, Exchange::FlipSigns);
    const auto batch = Shuffles(problem.design, problem.exchange, true, 100, 3).next(1);
    double largest = 0;
    for (Index voxel = 0; voxel < maps.cols(); ++voxel) {
        const auto expected = reference::welchTest(maps.col(voxel).head(6), maps.col(voxel).tail(13));
        const double t = expected.effect / std::sqrt(expected.variance);
        EXPECT_NEAR(map.variance[voxel] / expected.variance, 1, 1e-4);
        EXPECT_NEAR(map.z[voxel], (Distribution{StatisticKind::T, std::min(expected.dof, map.distribution.dof)}.toZ(t)),
                    1e-3);
        const Vector flipped = (maps.col(voxel).array() - maps.col(voxel).mean()) *
                               Eigen::ArrayXi::Map(batch.signs.row(0), 19).cast<double>();
        const auto shuffled = reference::welchTest(flipped.head(6), flipped.tail(13));
        largest = std::max(largest, std::abs(shuffled.effect) / std::sqrt(shuffled.variance));
    }
    const auto found = NullSampler(backend(), problem, Adjacency(mask, 6), {Method::PermVoxel})
                           .maxima({backend().upload(batch.order), backend().upload(batch.signs)});
    EXPECT_NEAR(problem.distribution.fromCorrelation(backend().downloadRow(found)[0]), largest, 1e-3);
}

TEST_P(EveryBackend, ThreeGroupsOfUnequalSpreadKeepFNominal) {
    const Design design = meansOf({8, 14, 20});
    const Contrast anyDifference{"f", true, design.names, Matrix{{1, -1, 0}, {0, 1, -1}}};
    constexpr Index voxels = 20000;
    Matrix maps = normal(42, voxels);
    maps.topRows(8) *= 3;
    const RunFit fit = Fitter(backend(), basisOf(design)).fit(put(maps));
    const auto weights = weightsIn(design, anyDifference);
    const auto rateOf = [](const StatMap& map) {
        return static_cast<double>(std::ranges::count_if(map.z, [](float z) { return z > 1.645; })) / voxels;
    };
    EXPECT_NEAR(
        rateOf(unequalVarianceTest(backend(), fit, weights, structureIn(design, anyDifference).varianceGroups, "")),
        0.05, 0.01);
    EXPECT_GT(rateOf(evaluateContrast(backend(), {fit}, weights, false).download(backend(), "")), 0.15);
}

TEST(Groups, AreFoundHoweverTheDesignCodesThem) {
    const Design means = meansOf({4, 6});
    const Grouping expected{0, 0, 0, 0, 1, 1, 1, 1, 1, 1};
    EXPECT_EQ(structureIn(means, firstLessSecond).varianceGroups, expected);
    const Design centred = designOf(sideBySide(means.matrix.col(0).array() - 0.4, Vector::LinSpaced(10, 0, 1)), 1);
    EXPECT_EQ(structureIn(centred, columnNamed("c0")).varianceGroups, expected);
    EXPECT_FALSE(structureIn(meansOf({1, 9}), firstLessSecond).hasUnequalVariances());
    EXPECT_FALSE(structureIn(designOf(Vector::LinSpaced(10, 0, 1), 1), columnNamed("c0")).hasUnequalVariances());
}

TEST(Groups, BlocksArePermutedWithinOrFlippedWholeAsTheContrastNeeds) {
    const Grouping subjects{0, 1, 2, 3, 0, 1, 2, 3};
    const Design sessions = designOf(Vector{{1, 1, 1, 1, -1, -1, -1, -1}}, 1);
    EXPECT_TRUE(structureIn(sessions, columnNamed("c0"), subjects).permutesWithinBlocks);
    const SubjectStructure ofTheMean = structureIn(sessions, columnNamed("constant"), subjects);
    EXPECT_EQ(ofTheMean.blocks, subjects);
    EXPECT_FALSE(ofTheMean.permutesWithinBlocks);
    EXPECT_TRUE(structureIn(meansOf({4, 4}), firstLessSecond, {0, 0, 0, 0, 1, 1, 1, 1}).blocks.empty());
}

} // namespace
} // namespace boldscope
