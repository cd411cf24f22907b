#include "compute/inference/threshold.hpp"
#include "compute/preprocess/brain_mask.hpp"
#include "compute/preprocess/series.hpp"
#include "compute/preprocess/smoothing.hpp"
#include "compute/registration/normalisation.hpp"
#include "tests/compute/every_backend.hpp"

#include <numeric>

namespace boldscope {
namespace {

TEST_P(EveryBackend, SmoothingIsAGaussianNormalisedWithinTheMask) {
    for (const auto& [shape, fwhm] : {std::pair(Shape{23, 11, 7}, 5.0),
                                      {{37, 67, 3}, 6.0},
                                      {{13, 17, 19}, 8.0},
                                      {{19, 13, 1}, 40.0},
                                      {{29, 31, 11}, 13.0},
                                      {{271, 3, 2}, 4.0}}) {
        const Geometry grid{shape, Transform(Eigen::Scaling(Point(2, -2.5, 3)))};
        const Domain mask = Domain::where(grid, [](int voxel) { return voxel % 7 != 3 && voxel > 9; });
        Matrix volumes = normal(5, shape.voxels());
        volumes(4, 3) = NAN; // outside the mask
        const Smoother smoother(backend(), mask, Point::Constant(fwhm));
        const Matrix smoothed = get(smoother.fromVolumes(put(volumes)));
        const std::vector<double> last(volumes.row(4).begin(), volumes.row(4).end());
        for (Index slot = 0; slot < mask.size(); slot += 11) {
            const Point sigma = Point::Constant(fwhm / 2.35482).cwiseQuotient(Point(2, 2.5, 3));
            ASSERT_NEAR(smoothed(4, slot),
                        reference::smoothedAt(last, mask.voxels, sizeOf(shape), sigma, mask.voxels[slot]), 3e-4)
                << fwhm;
        }
        EXPECT_EQ(get(smoother.fromVolumes(put(volumes), true)), smoothed);
        EXPECT_TRUE(get(smoother.fromPacked(put(volumes(Eigen::all, mask.voxels)))).isApprox(smoothed, 1e-5));
        EXPECT_EQ(get(Smoother(backend(), mask, Point::Zero()).fromVolumes(put(volumes))),
                  volumes(Eigen::all, mask.voxels));
    }
}

// A buffer this large reaches the GPU in pieces.
TEST_P(EveryBackend, ALargeUploadArrivesWhole) {
    const auto host = hostBuffer<int>(7, 5'000'011);
    for (int row = 0; row < host.rows; ++row) std::iota(host.row(row), host.row(row) + host.columns, row << 24);
    const auto back = backend().download(backend().upload(host));
    for (Index row = 0; row < host.rows; ++row)
        EXPECT_TRUE(std::ranges::equal(rowOf<int>(back, row), rowOf<int>(host, row)));
}

TEST_P(EveryBackend, WindowsWrapAroundTheImage) {
    const Matrix image = normal(29, 53);
    const std::vector<std::array<int, 2>> corners{{0, 0}, {50, 27}, {171, 64}};
    for (const auto [width, height] : {std::array{1, 29}, {61, 47}, {16, 4}}) {
        const auto windows = gatherWindows(backend(), put(image), corners, width, height);
        for (int i = 0; i < 3; ++i) {
            for (int entry = 0; entry < width * height; ++entry) {
                ASSERT_EQ(windows.row(i)[entry],
                          image((corners[i][1] + entry / width) % 29, (corners[i][0] + entry % width) % 53));
            }
        }
    }
}

TEST_P(EveryBackend, MomentsAndDvarsFollowTheirDefinitions) {
    const Matrix series = (500 + normal(11, 2431).array()).cast<float>().cast<double>();
    const std::vector<int> scans{1, 2, 5, 10};
    const auto moments = momentsOver(backend(), put(series), scans);
    const Vector last = series(scans, 2430);
    EXPECT_NEAR(moments.mean[2430], last.mean(), 1e-3);
    EXPECT_NEAR(moments.deviation[2430], std::sqrt((last.array() - last.mean()).square().sum() / 3), 1e-4);
    const Domain mask = Domain::where({{11, 13, 17}}, [](int voxel) { return voxel % 3 == 0; });
    const Matrix inside = series(Eigen::all, mask.voxels);
    const auto signals = globalSignals(backend(), put(series), mask);
    EXPECT_NEAR(signals.mean[4], inside.row(4).mean(), 2e-3);
    EXPECT_NEAR(signals.dvars[7],
                std::sqrt((inside.row(7) - inside.row(6)).array().square().mean()) * 1000 / inside.mean(), 1e-3);
}

TEST_P(EveryBackend, SliceTimingMovesEverySliceToOneMoment) {
    const auto wave = [](double seconds) { return 100 + std::sin(0.5 * seconds); };
    for (int axis = 0; axis < 3; ++axis) {
        const Geometry grid{{4, 4, 4}};
        const SliceTimes multiband{axis, {0, 1.2, 0, 1.2}};
        Matrix series = Matrix::NullaryExpr(53, 64, [&](Index scan, Index voxel) {
            return wave(2.0 * static_cast<double>(scan) + multiband.seconds[grid.place(voxel)[axis]]);
        });
        std::vector<int> kept(53);
        std::iota(kept.begin(), kept.end(), 0);
        std::erase(kept, 45);
        const Matrix shifted = get(correctSliceTiming(backend(), {grid, put(series)}, multiband, 2, 0.5, kept, false));
        for (int scan = 8; scan < 38; ++scan)
            EXPECT_LT((shifted.row(scan).array() - wave(2 * scan + 0.5)).abs().maxCoeff(), 0.01);
        series.row(45).setConstant(1e6);
        EXPECT_EQ(
            get(correctSliceTiming(backend(), {grid, put(series)}, multiband, 2, 0.5, kept, true))(kept, Eigen::all),
            shifted(kept, Eigen::all));
    }
}

TEST_P(EveryBackend, SmoothnessIsRecoveredFromResiduals) {
    const Domain all = wholeMask({31, 29, 23});
    const Point fwhmMm(6, 8, 10);
    const auto noise = Smoother(backend(), all, fwhmMm).fromVolumes(put(normal(30, all.size())));
    const Domain core = Domain::where(all.geometry, [&](int voxel) {
        return (all.geometry.worldOf(voxel) - all.geometry.centre()).cwiseAbs().maxCoeff() < 15;
    });
    const auto series = Smoother(backend(), core, Point::Zero()).fromVolumes(noise);
    scaleToUnitLength(backend(), series);
    const Point found = 2 * estimateSmoothness(backend(), series, core, 30);
    EXPECT_LT((found.cwiseQuotient(fwhmMm).array() - 1).abs().maxCoeff(), 0.06) << found;
}

TEST_P(EveryBackend, AResampledMapIsTheFitOfResampledSeries) {
    const Domain native = wholeMask({9, 8, 7}, 3);
    Domain target = wholeMask({11, 9, 8});
    target.geometry.toWorld.translation() = Point(0.7, 1.1, 0.4);
    const Normalisation normalisation(native, target, Mapping());
    const Design design = designOf(normal(33, 2), 2);
    const auto series = put(normal(33, native.size()) * normal(native.size(), 1).cwiseAbs().asDiagonal());
    const Fitter fitter(backend(), basisOf(design));
    const std::vector fits{fitter.fit(series)};
    const std::vector refits{fitter.fit(normalisation.resample(backend(), series))};
    for (const bool isF : {false, true}) {
        const auto weights = weightsIn(design, {"", isF, {"c0", "c1"}, Matrix::Identity(isF ? 2 : 1, 2)});
        const StatMap moved =
            normalisation.resample(backend(), evaluateContrast(backend(), fits, weights, false).download(backend(), ""),
                                   noiseOf(backend(), fits, weights, false).residuals);
        const StatMap expected = evaluateContrast(backend(), refits, weights, false).download(backend(), "");
        ASSERT_EQ(moved.z.size(), target.size());
        for (Index slot = 0; slot < target.size(); ++slot) ASSERT_NEAR(moved.z[slot], expected.z[slot], 2e-3) << isF;
    }
}

TEST(RandomField, MatchesTheBoxFormulaAndThePublishedThreshold) {
    const Resels box = reselsOf(wholeMask({11, 7, 5}), Point(2, 3, 4));
    EXPECT_TRUE(Eigen::Vector4d(box.data()).isApprox(Eigen::Vector4d(1, 5 + 2 + 1, 10 + 5 + 2, 10)));
    const double radius = std::cbrt(1996 * 3 / (4 * M_PI));
    const Resels sphere{1, 4 * radius, 2 * M_PI * radius * radius, 1996};
    const Distribution t{StatisticKind::T, 73};
    const double density =
        std::pow(4 * std::log(2), 1.5) / (4 * M_PI * M_PI) * std::pow(1 + 36.0 / 73, -36) * (36.0 * 72 / 73 - 1);
    EXPECT_NEAR(randomFieldP(t, {0, 0, 0, 1996}, t.toZ(6.0)), 1 - std::exp(-1996 * density), 1e-8);
    // The SPM manual's t > 5.253 for these resels is the lower of the two bounds: Bonferroni's, for about 70,000
    // voxels.
    const Domain brain = wholeMask({50, 40, 35});
    const StatMap blank{"", t, {}, std::vector<float>(brain.size())};
    EXPECT_NEAR(t.fromZ(applyThreshold(blank, brain, Adjacency(brain, 6), {Method::RandomField, 0.05, Sided::Positive},
                                       {sphere})
                            .criticalZ),
                5.253, 0.003);
    const Distribution f{StatisticKind::F, 73, 1};
    EXPECT_NEAR(std::sqrt(f.fromZ(randomFieldThreshold(f, sphere, 0.02))),
                t.fromZ(randomFieldThreshold(t, sphere, 0.01)), 5e-3);
}

TEST(BrainMask, KeepsTheBrainWithItsHolesAndDropsIslands) {
    const Geometry grid{{41, 37, 31}};
    Image mean{grid, std::vector<float>(grid.shape.voxels(), 20)};
    for (Index voxel = 0; voxel < grid.shape.voxels(); ++voxel) {
        const double radius = (grid.worldOf(voxel) - grid.centre()).norm();
        if ((radius > 2 && radius < 12) || (grid.worldOf(voxel) - Point(4, 4, 4)).norm() < 3) mean.values[voxel] = 900;
    }
    const Domain mask = brainMask(mean);
    EXPECT_GE(mask.slotAt({grid.centre(), grid.space}), 0);
    EXPECT_LT(mask.slotAt({{4, 4, 4}, grid.space}), 0);
    EXPECT_NEAR(static_cast<double>(mask.size()), 4 * M_PI / 3 * 12 * 12 * 12, 150);
}

} // namespace
} // namespace boldscope
