#include "tests/compute/every_backend.hpp"

namespace boldscope {
namespace {

const Contrast difference{"d", false, {"c0", "c1"}, Eigen::RowVector2d(1, -1)};
const Contrast either{"f", true, {"c0", "c1"}, Matrix::Identity(2, 2)};

struct Fitted {
    std::vector<RunFit> fits;
    StatMap t;
    StatMap f;
};

constexpr NoiseModel ar1{.kind = NoiseKind::Ar1, .order = 1};

Fitted fitRuns(Backend& backend, const std::vector<Design>& designs, const std::vector<Buffer<float>>& series,
               NoiseModel noise) {
    Fitted fitted;
    std::vector<Basis> bases;
    for (std::size_t run = 0; run < designs.size(); ++run) {
        bases.push_back(basisOf(designs[run]));
        fitted.fits.push_back(Fitter(backend, bases[run], noise).fit(series[run]));
    }
    for (const ContrastWeights& weights : weightsOf(designs, bases, {difference, either}))
        (weights.isF ? fitted.f : fitted.t) =
            evaluateContrast(backend, fitted.fits, weights, false).download(backend, "");
    return fitted;
}

Matrix ar1Covariance(double lagWeight, int scans) {
    return reference::autoregressiveCovariance(Eigen::Vector2d(1, lagWeight), scans);
}

void expectMatch(const Fitted& fitted, Index voxel, const Matrix& design, const Vector& series,
                 const Matrix& covariance) {
    const Matrix both = Matrix::Identity(2, design.cols());
    const auto t = reference::generalisedLeastSquares(design, series, covariance, both.row(0) - both.row(1));
    const double f = reference::generalisedLeastSquares(design, series, covariance, both).f;
    EXPECT_NEAR(fitted.t.effect[voxel], t.effect, 2e-3 * std::sqrt(t.variance));
    EXPECT_NEAR(fitted.t.variance[voxel] / t.variance, 1, 2e-3);
    EXPECT_NEAR(fitted.t.statistic[voxel], t.t, 2e-3 * (1 + std::abs(t.t)));
    EXPECT_NEAR(fitted.f.statistic[voxel], f, 3e-3 * (1 + f));
}

Matrix coloured(Matrix white) {
    for (Index scan = 2; scan < white.rows(); ++scan)
        white.row(scan) += 0.5 * white.row(scan - 1) - 0.2 * white.row(scan - 2);
    return (1000 + white.array()).cast<float>().cast<double>();
}

TEST_P(EveryBackend, LeastSquaresMatchesTheTextbookAtAnySize) {
    for (const auto [scans, regressors, voxels] : {std::array{7, 2, 1}, {53, 7, 37}, {97, 19, 131}, {211, 67, 5}}) {
        const Design design = designOf(normal(scans, regressors), 2);
        const Matrix series = coloured(normal(scans, voxels));
        const Fitted fitted = fitRuns(backend(), {design}, {put(series)}, {});
        EXPECT_EQ(fitted.t.distribution.dof, scans - regressors - 1);
        for (const int voxel : {0, voxels / 2, voxels - 1})
            expectMatch(fitted, voxel, design.matrix, series.col(voxel), Matrix::Identity(scans, scans));
        EXPECT_NEAR(get(fitted.fits[0].mean)(0, 0), series.col(0).mean(), 1e-3);
    }
}

// An image this wide takes the GPU's kernels that give each thread several voxels.
TEST_P(EveryBackend, LeastSquaresMatchesOnWideImages) {
    constexpr Index scans = 61;
    constexpr Index voxels = 300'007;
    const Matrix pattern = coloured(normal(scans, 13));
    const auto host = hostBuffer(scans, voxels);
    for (Index i = 0; i < scans * voxels; ++i)
        host.row(i / voxels)[i % voxels] = static_cast<float>(pattern(i / voxels, i % voxels % 13));
    const auto series = backend().upload(host);
    for (const int regressors : {2, 9, 19, 27, 38, 44}) {
        const Design design = designOf(normal(scans, regressors), 2);
        const Fitted fitted = fitRuns(backend(), {design}, {series}, {});
        for (const Index voxel : {Index{1}, voxels - 1})
            expectMatch(fitted, voxel, design.matrix, pattern.col(voxel % 13), Matrix::Identity(scans, scans));
    }
}

TEST_P(EveryBackend, Ar1IsExactGeneralisedLeastSquares) {
    for (const auto [scans, regressors] : {std::array{61, 2}, {89, 19}, {163, 45}}) {
        const Design design = designOf(normal(scans, regressors), 2);
        const Matrix series = coloured(normal(scans, 35));
        const Fitted fitted = fitRuns(backend(), {design}, {put(series)}, ar1);
        const Matrix lagWeights = get(fitted.fits[0].ar1.lagWeight);
        for (const Index voxel : {0, 34}) {
            expectMatch(fitted, voxel, design.matrix, series.col(voxel), ar1Covariance(lagWeights(0, voxel), scans));
            EXPECT_NEAR(-lagWeights(0, voxel),
                        reference::correctedAutocorrelation(design.matrix, series.col(voxel), 1)[1], 2e-3);
        }
    }
}

TEST_P(EveryBackend, CensoredScansAreAsIfNeverTaken) {
    Design design = designOf(normal(83, 4), 2);
    design.censored = {1, 30, 31, 33, 81};
    Matrix series = coloured(normal(83, 3));
    std::vector<int> kept;
    for (int scan = 0; scan < 83; ++scan) {
        if (std::ranges::count(design.censored, scan) == 0) kept.push_back(scan);
        else series.row(scan) = series.row(0);
    }
    for (const NoiseModel noise : {NoiseModel{}, ar1}) {
        const Fitted fitted = fitRuns(backend(), {design}, {put(series)}, noise);
        const Matrix covariance = ar1Covariance(noise == ar1 ? get(fitted.fits[0].ar1.lagWeight)(0, 2) : 0, 83);
        expectMatch(fitted, 2, design.matrix(kept, Eigen::all), series(kept, 2), covariance(kept, kept));
        EXPECT_EQ(fitted.t.distribution.dof, 73);
    }
}

TEST_P(EveryBackend, FlatSeriesGiveZeroAndFitsRepeatBitForBit) {
    const Design design = designOf(normal(47, 3), 2);
    Matrix series = coloured(normal(47, 60));
    series.col(4).setConstant(700);
    for (const NoiseModel noise : {NoiseModel{}, ar1, {.kind = NoiseKind::Band, .order = 3, .bandLags = 9}}) {
        const Fitted fitted = fitRuns(backend(), {design}, {put(series)}, noise);
        EXPECT_EQ(fitted.t.z[4], 0);
        EXPECT_EQ(fitted.f.statistic[4], 0);
        EXPECT_EQ(fitted.t.z, fitRuns(backend(), {design}, {put(series)}, noise).t.z);
    }
}

TEST_P(EveryBackend, RunsCombineByFixedEffectsEvenIfEachLacksACondition) {
    const Design whole = designOf(normal(41, 2), 2);
    const std::vector series{put(coloured(normal(41, 1))), put(coloured(normal(41, 1)))};
    const std::array alone{fitRuns(backend(), {whole}, {series[0]}, {}).t,
                           fitRuns(backend(), {whole}, {series[1]}, {}).t};
    const StatMap both = fitRuns(backend(), {whole, whole}, series, {}).t;
    EXPECT_NEAR(both.effect[0], (alone[0].effect[0] + alone[1].effect[0]) / 2, 1e-5);
    EXPECT_NEAR(both.variance[0], (alone[0].variance[0] + alone[1].variance[0]) / 4, 1e-6);
    EXPECT_EQ(both.distribution.dof, 76);

    std::vector<Design> parts(2, Design(41));
    std::vector<reference::Test> own;
    for (int run = 0; run < 2; ++run) {
        parts[run].add(whole.names[run], Role::Task, whole.matrix.col(run));
        addConstant(parts[run]);
        own.push_back(reference::generalisedLeastSquares(parts[run].matrix, get(series[run]), Matrix::Identity(41, 41),
                                                         Matrix::Identity(1, 2)));
    }
    const StatMap apart = fitRuns(backend(), parts, series, {}).t;
    EXPECT_NEAR(apart.effect[0], own[0].effect - own[1].effect, 1e-4);
    EXPECT_NEAR(apart.variance[0], own[0].variance + own[1].variance, 1e-5);
}

TEST(Model, NamesDependentColumnsAndRefusesWhatCannotBeEstimated) {
    Matrix columns = Matrix::Zero(10, 2);
    columns.col(0).head(4).setOnes();
    columns.col(1).tail(6).setOnes();
    Design design = designOf(columns, 2);
    design.add("constant", Role::Constant, Vector::Ones(10));
    EXPECT_EQ(basisOf(design).dof(), 8);
    EXPECT_EQ(basisOf(design).dependent, std::vector<std::string>{"c0"});
    EXPECT_NEAR(weightsIn(design, difference).runs[0].squaredNorm(), 1.0 / 4 + 1.0 / 6, 1e-9);
    EXPECT_THROW(weightsIn(design, columnNamed("c0")), InputError);
    EXPECT_TRUE(std::isinf(varianceInflation(design)[0]));
}

TEST(Design, ResponsesHaveTheirKnownShape) {
    const auto columnOf = [](const Event& event, const ResponseModel& model, double tr) {
        Design design(600);
        addConditions(design, {event}, model, {0, tr});
        return design.matrix;
    };
    const Vector impulse = columnOf({"a", 0, 0}, {}, 0.1);
    Index peak = 0;
    impulse.maxCoeff(&peak);
    EXPECT_EQ(peak, 50);
    EXPECT_NEAR(impulse.sum() * 0.1, 1, 1e-3);
    EXPECT_NEAR(impulse[50],
                (std::pow(5, 5) * std::exp(-5) / 120 - std::pow(5, 15) * std::exp(-5) / std::tgamma(16) / 6) * 1.2,
                2e-4);
    EXPECT_NEAR(columnOf({"a", -40, 90, 2}, {{HrfShape::Glover}}, 1)(0, 0), 2, 1e-3);
    EXPECT_TRUE(columnOf({"a", 3, 5}, {.delaySeconds = 2}, 1).isApprox(columnOf({"a", 5, 5}, {}, 1)));
    EXPECT_TRUE(columnOf({"a", 4, 0}, {.hrf = {HrfShape::Fir}, .firBins = 3}, 2).middleRows(2, 3).isIdentity());
    EXPECT_EQ(columnOf({"a", 4, 6}, {{HrfShape::Boxcar}}, 2).sum(), 3);
    const Matrix three = columnOf({"a", 4, 1}, {{.derivative = true, .dispersion = true}}, 1);
    EXPECT_TRUE(Matrix(three.transpose() * three).isDiagonal(1e-9));
}

TEST(Distributions, TailsHoldWhereProbabilitiesUnderflow) {
    const Distribution t{StatisticKind::T, 20};
    EXPECT_NEAR(t.toZ(1000.0), 14.63, 0.005);
    EXPECT_NEAR(t.toZ(-2.085963), -1.959964, 1e-5);
    EXPECT_NEAR((Distribution{StatisticKind::F, 20, 3}.toZ(3.098391)), 1.644854, 1e-5);
    EXPECT_NEAR((Distribution{StatisticKind::T, 1e7}.toZ(50.0)), 50, 0.01);
    for (const Distribution distribution : {t, {StatisticKind::T, 3000}, {StatisticKind::F, 150, 4}}) {
        const std::vector<float> values{1e-5F, 0.01F, 0.7F, 3.3F, 41, 390, 1e6F};
        const auto z = distribution.toZ(values);
        for (std::size_t i = 0; i < z.size(); ++i)
            EXPECT_NEAR(z[i], distribution.toZ(values[i]), 1e-4 * (1 + std::abs(z[i])));
        EXPECT_NEAR(distribution.toZ(distribution.fromZ(4.2)), 4.2, 1e-7);
    }
}

} // namespace
} // namespace boldscope
