#include "tests/compute/every_backend.hpp"

#include <Eigen/Cholesky>

// These are the tests of the default noise model: one filter for the run, and each voxel's variance in a band.
namespace boldscope {
namespace {

/// Returns each column as a first-order autoregression with its own memory.
Matrix slowed(Matrix values, const Vector& memory) {
    for (Index scan = 1; scan < values.rows(); ++scan) values.row(scan) += values.row(scan - 1) * memory.asDiagonal();
    return values;
}
Matrix slowed(const Matrix& values, double memory) { return slowed(values, Vector::Constant(values.cols(), memory)); }

Matrix asScanned(const Matrix& noise) { return (1000 + noise.array()).cast<float>().cast<double>(); }

Matrix slopesOf(const Matrix& columns) {
    const Index last = columns.rows() - 1;
    Matrix slopes(columns.rows(), columns.cols());
    slopes << columns.row(1) - columns.row(0), (columns.bottomRows(last - 1) - columns.topRows(last - 1)) / 2,
        columns.row(last) - columns.row(last - 1);
    return slopes;
}

Matrix denseOf(const TimeFilter& filter) {
    return filter.apply(Matrix::Identity(filter.taps.rows(), filter.taps.rows()));
}

StatMap mapOf(Backend& backend, const std::vector<RunFit>& fits, const ContrastWeights& weights) {
    return evaluateContrast(backend, fits, weights, /*inPercent=*/false).download(backend, "");
}

TEST_P(EveryBackend, TheBandTestMatchesItsFormulasAtAnySize) {
    struct Case {
        int scans;
        int regressors;
        int order;
        int lags;
        std::vector<int> censored;
    };
    for (const Case& one : {Case{23, 2, 1, 4}, Case{101, 6, 7, 16}, Case{163, 45, 12, 17}, Case{260, 19, 20, 33},
                            Case{333, 3, 48, 66}, Case{83, 4, 5, 16, {0, 30, 31, 33, 82}}}) {
        SCOPED_TRACE(one.scans);
        Design design = designOf(slowed(normal(one.scans, one.regressors), 0.8), 2);
        design.censored = one.censored;
        Matrix series = asScanned(slowed(normal(one.scans, 37), Vector::LinSpaced(37, 0, 0.95)));
        for (const int scan : one.censored) series.row(scan) = series.row(1);
        const NoiseModel noise{.kind = NoiseKind::Band, .order = one.order, .bandLags = one.lags};
        const RunFit fit = Fitter(backend(), basisOf(design), noise).fit(put(series));
        const StatMap map = mapOf(backend(), {fit}, weightsIn(design, columnNamed("c0")));
        for (const Index voxel : {0, 36}) {
            const auto expected =
                reference::bandTest(design.matrix, slopesOf(design.matrix.leftCols(2)), series.col(voxel),
                                    denseOf(fit.whitening.filter), Vector::Unit(design.matrix.cols(), 0), one.lags);
            EXPECT_NEAR(map.effect[voxel], expected.effect, 2e-3 * std::sqrt(expected.variance));
            EXPECT_NEAR(map.variance[voxel] / expected.variance, 1, 2e-3);
            EXPECT_NEAR(map.distribution.dof, expected.dof, 1e-4);
        }
    }
}

// An image this wide takes the GPU's kernels that give each thread several voxels.
TEST_P(EveryBackend, TheBandTestIsTheSameInEveryVoxelOfAWideImage) {
    const Design design = designOf(normal(75, 19), 2);
    const Matrix pattern = asScanned(slowed(normal(75, 13), 0.5));
    const Fitter fitter(backend(), basisOf(design), {.kind = NoiseKind::Band, .order = 5, .bandLags = 15});
    const auto sample = backend().upload(std::vector{0, 3, 12});
    const auto weights = weightsIn(design, columnNamed("c1"));
    const StatMap narrow = mapOf(backend(), {fitter.fit(put(pattern), sample)}, weights);
    const StatMap wide = mapOf(backend(), {fitter.fit(put(pattern.replicate(1, 23'077)), sample)}, weights);
    for (std::size_t voxel = 0; voxel < wide.z.size(); ++voxel) ASSERT_NEAR(wide.z[voxel], narrow.z[voxel % 13], 1e-3);
}

TEST_P(EveryBackend, TheRunsFilterExactlyWhitensTheCorrectedAutocorrelation) {
    for (const auto [scans, order] : {std::array{61, 1}, {163, 12}}) {
        const Design design = designOf(normal(scans, 5), 2);
        const Matrix series = asScanned(slowed(normal(scans, 1), 0.5));
        const Matrix whitening =
            denseOf(Fitter(backend(), basisOf(design), {.kind = NoiseKind::Band, .order = order, .bandLags = 9})
                        .fit(put(series))
                        .whitening.filter);
        const Matrix covariance =
            reference::continuedCovariance(reference::correctedAutocorrelation(design.matrix, series, order), scans);
        const Matrix whitened = whitening * Matrix(covariance * whitening.transpose());
        EXPECT_TRUE(Matrix(whitened / whitened(0, 0)).isIdentity(1e-3)) << order;
    }
}

TEST_P(EveryBackend, AContrastsNoiseHasTheVarianceOfItsEffectOverAllRuns) {
    std::vector<Design> designs;
    std::vector<Basis> bases;
    std::vector<RunFit> fits;
    for (const int scans : {70, 131}) {
        designs.push_back(designOf(slowed(normal(scans, 3), 0.8), 2));
        bases.push_back(basisOf(designs.back()));
        fits.push_back(Fitter(backend(), bases.back(), noiseModelFor(std::nullopt, 2, bases.back()))
                           .fit(put(asScanned(slowed(normal(scans, 9), 0.4)))));
    }
    const auto weights = weightsOf(designs, bases, {columnNamed("c0")})[0];
    const StatMap map = mapOf(backend(), fits, weights);
    const Matrix noise = get(noiseOf(backend(), fits, weights, false).residuals);
    for (Index voxel = 0; voxel < 9; ++voxel)
        EXPECT_NEAR(noise.col(voxel).squaredNorm() / map.variance[voxel], 1, 1e-3);
    const auto dofIn = [&](int run) { return mapOf(backend(), {fits[run]}, {{weights.runs[run]}}).distribution.dof; };
    EXPECT_GT(map.distribution.dof, std::min(dofIn(0), dofIn(1)));
    EXPECT_LE(map.distribution.dof, dofIn(0) + dofIn(1));
}

TEST_P(EveryBackend, TAndFStayNominalWhereVoxelsDifferInTheirSpectra) {
    Design design(200);
    std::vector<Event> blocks;
    for (int block = 0; block < 8; ++block) blocks.push_back({"a", 7 + 50.0 * block, 25});
    addConditions(design, blocks, {{.derivative = true, .dispersion = true}}, {1, 2});
    const Contrast all{"f", true, design.names, Matrix::Identity(3, 3)};
    addDrift(design, {.trSeconds = 2}, 128);
    addConstant(design);
    constexpr Index voxels = 12000;
    const auto series = put(slowed(normal(240, voxels), Vector::LinSpaced(voxels, -0.2, 0.85)).bottomRows(200));
    const Basis basis = basisOf(design);
    for (const Contrast& contrast : {columnNamed("a"), all}) {
        const auto rateUnder = [&](std::optional<int> order) {
            const RunFit fit = Fitter(backend(), basis, noiseModelFor(order, 2, basis)).fit(series);
            const auto z = mapOf(backend(), {fit}, weightsIn(design, contrast)).z;
            return static_cast<double>(std::ranges::count_if(z, [](float one) { return one > 2.326; })) / voxels;
        };
        EXPECT_NEAR(rateUnder(std::nullopt), 0.01, 0.005) << contrast.name;
        EXPECT_NEAR(rateUnder(24), 0.01, 0.005) << contrast.name;
        EXPECT_GT(rateUnder(0), 0.04) << contrast.name;
    }
}

TEST(NoiseModel, AnOrderIsCappedByTheRunAndFiltersStayStableOnBandPassedNoise) {
    const Basis basis = basisOf(designOf(Vector::LinSpaced(130, 0, 1), 1));
    EXPECT_EQ(noiseModelFor(24, 2, basis), (NoiseModel{.kind = NoiseKind::Band, .order = 10, .bandLags = 16}));
    EXPECT_EQ(noiseModelFor(std::nullopt, 4, basis), (NoiseModel{.kind = NoiseKind::Band, .order = 6, .bandLags = 11}));

    // A pure tone has no positive definite autocorrelation beyond the second order.
    const auto products = hostBuffer(11, 1);
    for (Index lag = 0; lag < 11; ++lag) products.row(lag)[0] = std::cos(0.4F * static_cast<float>(lag));
    const Vector shrunk = meanAutocorrelation(products, Matrix::Identity(11, 11));
    EXPECT_EQ(toeplitz(shrunk).llt().info(), Eigen::Success);
    EXPECT_NEAR(shrunk[10], std::cos(4.0), 0.01);
}

} // namespace
} // namespace boldscope
