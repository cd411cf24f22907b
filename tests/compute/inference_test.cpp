#include "compute/cpu/clusters.hpp"
#include "compute/inference/permutation.hpp"
#include "compute/preprocess/smoothing.hpp"
#include "tests/compute/every_backend.hpp"

#include <set>

namespace boldscope {
namespace {

constexpr Shape smallGrid{11, 7, 5};

/// The largest measure of a t map, by the textbook's clusters.
double largestMeasure(const std::vector<double>& t, const Threshold& threshold, double forming) {
    double largest = 0;
    for (const float sign : threshold.signs()) {
        std::vector<double> directed(t.size());
        std::ranges::transform(t, directed.begin(), [=](double value) { return sign * value; });
        std::vector<double> measures = directed;
        if (threshold.method == Method::PermTfce)
            measures = reference::steppedTfce(directed, sizeOf(smallGrid), threshold.connectivity, 600);
        if (threshold.formsClusters()) {
            const auto roots = reference::clusterRoots(directed, sizeOf(smallGrid), forming, threshold.connectivity);
            std::ranges::fill(measures, 0);
            for (std::size_t voxel = 0; voxel < t.size(); ++voxel) {
                if (roots[voxel] >= 0)
                    measures[roots[voxel]] += threshold.method == Method::PermMass ? directed[voxel] - forming : 1;
            }
        }
        largest = std::max(largest, std::ranges::max(measures));
    }
    return largest;
}

NullProblem nullOf(Backend& backend, const Design& design, const Matrix& maps, const Contrast& contrast) {
    return groupNull(backend, Fitter(backend, basisOf(design)).fit(uploadMatrix(backend, maps)),
                     weightsIn(design, contrast));
}

TEST_P(EveryBackend, SignedPermutationShufflesEachGroup) {
    const Matrix design = normal(23, 57);
    const auto batch = Shuffles(design, Exchange::Both, true, 100, 1).next(5);
    const auto shuffled = backend().allocate<double>(5, design.size());
    backend().run(SignedPermutation{backend().upload(std::vector(design.data(), design.data() + design.size())),
                                    backend().upload(batch.order), backend().upload(batch.signs), shuffled});
    const auto found = backend().downloadRow(shuffled, 4);
    for (Index i = 0; i < design.size(); ++i)
        ASSERT_EQ(found[i], batch.signs.row(4)[i % 23] * design(batch.order.row(4)[i % 23], i / 23));
}

// Freedman–Lane the long way: shuffle the nuisance model's residuals, and fit the whole model to them.
TEST_P(EveryBackend, NullMaximaMatchRefittingShuffledData) {
    const Domain mask = wholeMask(smallGrid);
    const Matrix maps = get(Smoother(backend(), mask, Point::Constant(4)).fromVolumes(put(normal(13, mask.size()))));
    const Design withCovariates = designOf(normal(13, 2), 2);
    struct Case {
        Design design;
        std::string tested;
        Threshold threshold;
    };
    for (const Case& one :
         {Case{designOf(Matrix(13, 0), 0), "constant", {Method::PermVoxel}},
          Case{withCovariates, "constant", {Method::PermVoxel, 0.05, Sided::Negative}},
          Case{withCovariates, "c0", {Method::PermExtent, 0.05, Sided::Positive, 6, 1, 0.1}},
          Case{designOf(Matrix(13, 0), 0), "constant", {Method::PermMass, 0.05, Sided::Two, 18, 1, 0.2}},
          Case{withCovariates, "c1", {Method::PermTfce}}}) {
        const NullProblem problem = nullOf(backend(), one.design, maps, columnNamed(one.tested));
        EXPECT_EQ(problem.exchange, one.tested == "constant" ? Exchange::FlipSigns : Exchange::Permute);
        const auto batch = Shuffles(problem.design, problem.exchange, true, 100, 3).next(19);
        const auto found = backend().downloadRow(
            NullSampler(backend(), problem, Adjacency(mask, one.threshold.connectivity), one.threshold)
                .maxima({backend().upload(batch.order), backend().upload(batch.signs)}));
        const int column = one.design.find(one.tested);
        Matrix nuisance = one.design.matrix;
        nuisance.col(column).setZero();
        const Matrix q = orthonormal(nuisance);
        const Matrix residuals = maps - q * Matrix(q.transpose() * maps);
        for (const Index shuffle : {0, 18}) {
            Matrix shuffled = residuals;
            for (int i = 0; i < 13; ++i)
                shuffled.row(batch.order.row(shuffle)[i]) = batch.signs.row(shuffle)[i] * residuals.row(i);
            std::vector<double> t;
            for (const auto series : shuffled.colwise()) {
                t.push_back(reference::generalisedLeastSquares(one.design.matrix, series, Matrix::Identity(13, 13),
                                                               Vector::Unit(nuisance.cols(), column).transpose())
                                .t);
            }
            const double expected = largestMeasure(
                t, one.threshold, problem.distribution.fromZ(one.threshold.zOfLevel(one.threshold.clusterP)));
            const double ours = one.threshold.method == Method::PermVoxel
                                    ? problem.distribution.fromCorrelation(found[shuffle])
                                    : found[shuffle];
            EXPECT_NEAR(ours, expected, expected * (one.threshold.method == Method::PermTfce ? 5e-3 : 2e-4))
                << static_cast<int>(one.threshold.method);
        }
    }
}

TEST_P(EveryBackend, PermutationTestsFindAPlantedEffectAtBothLevelsForTAndF) {
    const Domain mask = wholeMask(smallGrid);
    const Design design = designOf(normal(41, 3), 2);
    Matrix series = normal(41, mask.size());
    for (const int voxel : {192, 193, 194, 203, 204}) series.col(voxel) += 2 * design.matrix.col(0);
    for (const bool isF : {false, true}) {
        for (const int order : {0, 1, 3}) {
            const auto weights = weightsIn(design, {"", isF, {"c0", "c1"}, Matrix::Identity(isF ? 2 : 1, 2)});
            const Basis basis = basisOf(design);
            const std::vector fits{Fitter(backend(), basis, noiseModelFor(order, 2, basis)).fit(put(series))};
            const StatMap map = evaluateContrast(backend(), fits, weights, false).download(backend(), "");
            const NullProblem problem = order == 0
                                            ? groupNull(backend(), fits[0], weights)
                                            : firstLevelNull(backend(), noiseOf(backend(), fits, weights, false), isF);
            for (const Method method : {Method::PermVoxel, Method::PermExtent, Method::PermMass, Method::PermTfce}) {
                const auto p =
                    permutationTest(backend(), problem, map, Adjacency(mask, 26), {method}, 50, 1).familywiseP;
                EXPECT_FLOAT_EQ(p[193], 0.02F);
                EXPECT_GT(p[7], 0.2);
            }
        }
    }
}

TEST_P(EveryBackend, TheNullClustersOfFJoinEffectsOfEitherSign) {
    const Domain line = wholeMask({9, 1, 1});
    const Matrix maps = normal(8, 1) * Eigen::RowVectorXd{{1, -1, 1, -1, 1, -1, 1, -1, 1}};
    const NullProblem problem =
        nullOf(backend(), designOf(Matrix(8, 0), 0), maps, {"", true, {"constant"}, Matrix::Ones(1, 1)});
    const auto maxima = permutationTest(backend(), problem, {"", problem.distribution, {}, std::vector<float>(9)},
                                        Adjacency(line, 6), {.method = Method::PermExtent, .clusterP = 0.2}, 500, 1)
                            .null.maxima;
    EXPECT_EQ(std::set(maxima.begin(), maxima.end()), (std::set{0.F, 9.F}));
}

TEST_P(EveryBackend, TheNullIsTheSameOnEveryBackEndAcrossBatches) {
    const Domain mask = wholeMask(smallGrid);
    const Matrix maps = normal(20, mask.size());
    const auto nullOn = [&](Backend& on) {
        const NullProblem problem = nullOf(on, designOf(Matrix(20, 0), 0), maps, columnNamed("constant"));
        return permutationTest(on, problem, {"", problem.distribution, {}, std::vector<float>(mask.size())},
                               Adjacency(mask, 6), {Method::PermVoxel}, 17000, 4)
            .null.maxima;
    };
    const auto ours = nullOn(backend());
    ASSERT_EQ(ours.size(), 16999);
    EXPECT_TRUE(std::ranges::is_sorted(ours));
    EXPECT_TRUE(
        std::ranges::equal(ours, nullOn(*makeCpuBackend(1)), [](float a, float b) { return std::abs(a - b) < 1e-4; }));
}

TEST(Shuffles, DealEachOnceWhereFewExistAndDependOnTheSeedAlone) {
    const auto distinctIn = [](const Matrix& design, Exchange exchange, bool symmetric) {
        const auto batch = Shuffles(design, exchange, symmetric, 1000, 1).next(1000);
        std::set<std::vector<double>> seen{{design.data(), design.data() + design.size()}};
        for (Index row = 0; row < batch.order.rows; ++row) {
            std::vector<double> shuffled;
            for (Index i = 0; i < design.rows(); ++i)
                shuffled.push_back(batch.signs.row(row)[i] * design(batch.order.row(row)[i], 0));
            EXPECT_TRUE(seen.insert(shuffled).second);
        }
        return seen.size();
    };
    EXPECT_EQ(distinctIn(Vector::Ones(6), Exchange::FlipSigns, false), 64);
    EXPECT_EQ(distinctIn(Vector::Ones(6), Exchange::FlipSigns, true), 32);
    EXPECT_EQ(distinctIn(Vector{{1, 0, 1, 0, 0, 1, 0}}, Exchange::Permute, true), 35);
    Shuffles inParts(Vector::Ones(70), Exchange::Both, true, 99, 5);
    inParts.next(3);
    EXPECT_EQ(inParts.next(1).order.readRow(0),
              Shuffles(Vector::Ones(70), Exchange::Both, true, 99, 5).next(9).order.readRow(3));
}

TEST(Shuffles, StayWithinBlocksOrFlipThemWhole) {
    const Grouping blocks{0, 1, 2, 0, 1, 2, 2};
    const Vector design = Vector::LinSpaced(7, 1, 7);
    const auto permuted = Shuffles(design, Exchange::Permute, false, 1000, 1, blocks).next(1000);
    const auto flipped = Shuffles(design, Exchange::FlipSigns, false, 1000, 1, blocks).next(1000);
    EXPECT_EQ(permuted.order.rows + 1, 2 * 2 * 6);
    EXPECT_EQ(flipped.signs.rows + 1, 2 * 2 * 2);
    for (Index row = 0; row < 7; ++row) {
        for (Index shuffle = 0; shuffle < permuted.order.rows; ++shuffle)
            EXPECT_EQ(blocks[permuted.order.row(shuffle)[row]], blocks[row]);
        for (Index shuffle = 0; shuffle < flipped.signs.rows; ++shuffle)
            EXPECT_EQ(flipped.signs.row(shuffle)[row], flipped.signs.row(shuffle)[blocks[row]]);
    }
}

StatMap noisyZMap(unsigned seed) {
    std::mt19937 random(seed);
    StatMap map;
    for (Index voxel = 0; voxel < smallGrid.voxels(); ++voxel)
        map.z.push_back(std::normal_distribution<float>(0, 1.6F)(random));
    return map;
}

TEST(Tfce, MatchesAFinelySteppedIntegralInEveryVoxel) {
    const auto z = noisyZMap(1).z;
    const auto exact = enhanceClusters(Adjacency(wholeMask(smallGrid), 6).view(), z);
    const auto stepped = reference::steppedTfce({z.begin(), z.end()}, sizeOf(smallGrid), 6, 5000);
    for (std::size_t voxel = 0; voxel < z.size(); ++voxel)
        ASSERT_NEAR(exact[voxel], stepped[voxel], 0.01 + 1e-3 * stepped[voxel]);
}

TEST(Thresholds, FdrIsBenjaminiHochbergAndSignsClusterApart) {
    const Domain mask = wholeMask(smallGrid);
    for (unsigned seed = 0; seed < 20; ++seed) {
        const StatMap map = noisyZMap(seed);
        std::vector<double> p;
        for (const float z : map.z) p.push_back(std::erfc(std::abs(z) / std::sqrt(2.0)));
        std::ranges::sort(p);
        Index discoveries = std::ssize(p);
        while (discoveries > 0 &&
               p[discoveries - 1] > 0.2 * static_cast<double>(discoveries) / static_cast<double>(p.size()))
            --discoveries;
        const Thresholded result = applyThreshold(map, mask, Adjacency(mask, 26), {Method::Fdr, 0.2});
        EXPECT_EQ(result.survivors, discoveries);
        EXPECT_NEAR(levelAt(map, result, result.criticalZ), 0.2, 1e-6);
        for (const Cluster& cluster : result.clusters) {
            EXPECT_TRUE(std::ranges::all_of(cluster.slots, [&](int slot) {
                return map.z[slot] / map.z[cluster.peaks[0]] > 0 && map.z[slot] / map.z[cluster.peaks[0]] <= 1;
            }));
        }
    }
}

TEST(Thresholds, TheLegendSaysWhatIsShown) {
    const Domain mask = wholeMask(smallGrid);
    const auto legendOf = [&](const Threshold& threshold) {
        return applyThreshold(noisyZMap(1), mask, Adjacency(mask, 26), threshold).legend;
    };
    EXPECT_EQ(legendOf({Method::P, 0.001}), "two-sided, uncorrected p < 0.001, z > 3.29");
    EXPECT_EQ(legendOf({Method::P, 0.001, Sided::Negative}), "negative only, uncorrected p < 0.001, z < −3.09");
    EXPECT_EQ(legendOf({Method::Z, 40, Sided::Positive, 26, 5}),
              "positive only, uncorrected, z > 40.00, at least 5 voxels: nothing survives");
}

} // namespace
} // namespace boldscope
