#include "app/io/table.hpp"
#include "app/io/wrapped_integers.hpp"
#include "app/report/scene.hpp"
#include "app/simulation/simulation.hpp"
#include "compute/core/error.hpp"
#include "compute/preprocess/brain_mask.hpp"
#include "compute/preprocess/smoothing.hpp"
#include "tests/app/workspace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nifti1.h>
#include <random>

// Each of these is a way in which a subject's map could come out wrong without a word.
namespace boldscope {
namespace {

auto scanOf(const Volumes& run, Index scan) { return Eigen::ArrayXf::Map(run.scans.row(scan), run.scans.columns); }
auto sliceOf(const Volumes& run, Index scan, Index slice) {
    const Index area = run.geometry.shape.step(2);
    return Eigen::ArrayXf::Map(run.scans.row(scan) + slice * area, area);
}

TEST_F(Workspace, DamagedScansAreCensoredAndNamedWhereverTheyAre) {
    const std::vector<std::function<void(const Volumes&, Index)>> damages{
        [](const Volumes& run, Index scan) { scanOf(run, scan) = 0; },
        [](const Volumes& run, Index scan) { scanOf(run, scan) *= 0.96F; },
        [](const Volumes& run, Index scan) { sliceOf(run, scan, 6) = 0; },
        [](const Volumes& run, Index scan) { scanOf(run, scan) = 20 + 10 * Eigen::ArrayXf::Random(run.scans.columns); },
        [](const Volumes& run, Index scan) {
            sliceOf(run, scan, 7) += 200 * Eigen::ArrayXf::LinSpaced(run.geometry.shape.step(2), 0, 400).sin();
        }};
    const auto clean = fresh(settingsOf({writeRun()}));
    EXPECT_EQ(clean->selections[0].kept.size(), 60);
    for (std::size_t kind = 0; kind < damages.size(); ++kind) {
        for (const int scan : {0, 31, 59}) {
            SCOPED_TRACE(fmt::format("damage {} of scan {}", kind, scan));
            const auto found =
                fresh(settingsOf({rewrite(writeRun(), [&](const Volumes& run) { damages[kind](run, scan); })}));
            EXPECT_EQ(found->selections[0].kept.size(), 59);
            EXPECT_TRUE(mentions(checksOf(*found), fmt::format("censored: scan {}:", scan)));
            EXPECT_NEAR(found->mask->domain.size(), clean->mask->domain.size(), 3);
            EXPECT_NEAR(found->maps[1].map->effect[slotAt(found->maps[1], activeAt)],
                        clean->maps[1].map->effect[slotAt(clean->maps[1], activeAt)], 0.1);
        }
    }
    const auto kept = fresh(settingsOf({path("sub-01_task-a_bold.nii")}, {{"bad-scans", "keep"}}));
    EXPECT_EQ(kept->selections[0].kept.size(), 60);
    EXPECT_TRUE(checksOf(*kept).starts_with("Damaged scans are kept"));
}

TEST_F(Workspace, StretchesAtAnotherLevelAreCensoredWhole) {
    for (const auto& gains : {std::vector{1.08F, 1.08F, 1.08F}, {1.3F, 1.12F, 1.05F, 1.025F}, std::vector(20, 0.7F)}) {
        const auto results = fresh(settingsOf({rewrite(writeRun(), [&](const Volumes& run) {
            for (Index scan = 0; scan < std::ssize(gains); ++scan) scanOf(run, 40 + scan) *= gains[scan];
        })}));
        EXPECT_EQ(results->selections[0].damaged, gains.size()) << checksOf(*results);
    }
}

TEST_F(Workspace, AStrongResponseOfHalfTheBrainIsNoDamage) {
    for (const double seconds : {0.0, 30.0}) {
        Design response(60);
        addConditions(response, {{"a", 41, seconds}}, {}, {1, 2});
        const auto results = fresh(settingsOf({rewrite(writeRun(), [&](const Volumes& run) {
            for (Index scan = 0; scan < 60; ++scan) {
                scanOf(run, scan).head(run.scans.columns / 2) *=
                    static_cast<float>(1 + 0.08 * response.matrix(scan, 0) / response.matrix.maxCoeff());
            }
        })}));
        EXPECT_EQ(results->selections[0].kept.size(), 60) << checksOf(*results);
    }
}

TEST_F(Workspace, WrappedIntegersGiveTheSameMap) {
    const auto brighten = [](const Volumes& run) {
        for (Index scan = 0; scan < 60; ++scan) scanOf(run, scan) = (32 * scanOf(run, scan)).abs().round();
    };
    const std::string run = rewrite(writeRun(), brighten);
    const auto expected = fresh(settingsOf({run}));
    const Volumes wrapped = readRun(run).volumes;
    for (Index scan = 0; scan < 60; ++scan)
        scanOf(wrapped, scan) -= 65536 * (scanOf(wrapped, scan) > 32767).cast<float>();
    for (const bool asIntegers : {true, false}) {
        write(run, encodeNifti(readHeader(run), wrapped.scans, {.wholeNumbers = asIntegers}));
        const auto found = fresh(settingsOf({run}));
        EXPECT_TRUE(haveSameMaps(*found, *expected));
        EXPECT_TRUE(mentions(checksOf(*found), "Wrapped"));
    }
}

TEST(UnsignedIntegers, RingingBelowZeroIsMendedAndAnOverflowIsRefused) {
    const NiftiHeader header{.dataType = DT_UINT16, .valueBytes = 2};
    const auto scans = hostBuffer(1, 4000);
    auto values = Eigen::ArrayXf::Map(scans.data, 4000);
    values.setLinSpaced(0, 3999);
    values[7] = 65536 - 9;
    EXPECT_EQ(unwrapIntegers(header, scans), 1);
    EXPECT_EQ(values[7], -9);
    values.setLinSpaced(0, 65534);
    EXPECT_THROW(unwrapIntegers(header, scans), InputError);
}

TEST_F(Workspace, ScansThatCouldNotBeRealignedAreCensored) {
    const auto clean = fresh(settingsOf({writeRun()}));
    Motion motion = *clean->motion;
    motion.runs[0][17].converged = false;
    const Monitor monitor;
    StepContext context("scans", nullptr, monitor, {});
    const auto selections = SelectScans{}(context, *clean->inputs, *clean->surveys, motion, *clean->confounds);
    EXPECT_EQ(selections[0].censored(), std::vector{17});
    EXPECT_EQ(checksIn(context.facts()).at(0).value, "scan 17: could not be realigned");
}

TEST_F(Workspace, DefaultsShrinkWithTheHead) {
    const std::string run = writeRun();
    NiftiHeader header = readHeader(run);
    header.geometry.toWorld.prescale(1 / 16.0);
    header.qform.reset();
    write(run, encodeNifti(header, readRun(run).volumes.scans, {}));
    EXPECT_TRUE(haveSameMaps(*fresh(settingsOf({run})), *fresh(settingsOf({run}, {{"fwhm", "0.5"}}))));
}

TEST_F(Workspace, TheMaskDoesNotDependOnTheOrderOfStorage) {
    std::mt19937 random(1);
    std::vector<float> values(100'000);
    for (float& value : values) value = std::exponential_distribution<float>()(random);
    const float level = tissueLevel(values);
    std::ranges::shuffle(values, random);
    EXPECT_EQ(tissueLevel(values), level);
}

TEST_F(Workspace, ScansStandForTheMomentsAtWhichTheyWereRead) {
    const std::string run = writeRun();
    const auto timingWith = [&](const std::string& sidecar, const Typed& options = {}) {
        write("sub-01_task-a_bold.json", sidecar);
        return fresh(with(settingsOf({run}, options), {{"realign", "off"}}))->timings[0];
    };
    EXPECT_EQ(timingWith(R"({"RepetitionTime": 8, "DelayTime": 6})").referenceSeconds, 1);
    const RunTiming sparse = timingWith(R"({"RepetitionTime": 8, "SliceTiming": [5,7,5,7,6,6,6,6,6,6,6,6,6,6]})");
    EXPECT_EQ(sparse.referenceSeconds, 6);
    EXPECT_FALSE(sparse.sliceTimes);
    const auto orderOf = [](const RunTiming& timing) { return timing.sliceTimes.value_or(SliceTimes{}).seconds; };
    const std::vector<double> evenFirst{7, 0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6};
    EXPECT_EQ(orderOf(timingWith("{}", {{"tr", "14"}, {"slice-order", "interleaved-ascending-2"}})), evenFirst);

    std::vector<double> starts;
    for (int scan = 0; scan < 60; ++scan) starts.push_back(2 * scan - scan % 3);
    timingWith(fmt::format(R"({{"VolumeTiming": [{}], "FrameAcquisitionDuration": 1}})", fmt::join(starts, ",")));
    const auto uneven = fresh(settingsOf({run}));
    Design everySecond(120);
    addConditions(everySecond, uneven->designs->events[0], {}, {0.5, 1});
    for (int scan = 0; scan < 60; ++scan)
        EXPECT_NEAR(uneven->designs->runs[0].matrix(scan, 1), everySecond.matrix(std::lround(starts[scan]), 1), 1e-9);

    NiftiHeader header = readHeader(run);
    header.sliceAxis = 2;
    header.sliceOrder = SliceOrder::InterleavedUp2;
    header.trSeconds = 14;
    write(run, encodeNifti(header, readRun(run).volumes.scans, {.wholeNumbers = true}));
    EXPECT_EQ(orderOf(timingWith("{}")), evenFirst);
}

TEST_F(Workspace, PartsOfOneAcquisitionAreNeverTwoRuns) {
    const auto refusalOf = [&](const char* one, const char* other, unsigned seed = 2) {
        return refusal([&] { fresh(settingsOf({writeRun(one), writeRun(other, Eigen::Matrix3d::Identity(), seed)})); });
    };
    EXPECT_TRUE(mentions(refusalOf("task-a_echo-1", "task-a_echo-2"), "echoes"));
    EXPECT_TRUE(mentions(refusalOf("task-a_rec-raw", "task-a_rec-moco"), "versions of one"));
    EXPECT_TRUE(mentions(refusalOf("first", "second", 1), "the same scans"));
    EXPECT_EQ(fresh(settingsOf({writeRun("task-a_part-mag"), writeRun("task-a_part-phase")}))->count(), 1);
}

TEST_F(Workspace, ARunThatLacksPartOfTheBrainIsNamedAndThatPartIsNotTested) {
    const std::string partial = rewrite(writeRun("run-2", Eigen::Matrix3d::Identity(), 2), [](const Volumes& run) {
        for (Index scan = 0; scan < 60; ++scan)
            scanOf(run, scan).tail(run.scans.columns / 2) = 10 + 5 * Eigen::ArrayXf::Random(run.scans.columns / 2);
    });
    const auto results = fresh(settingsOf({writeRun("run-1"), partial}, {{"realign", "off"}}));
    EXPECT_LT(slotAt(results->maps[0], activeAt), 0);
    EXPECT_TRUE(checksOf(*results).starts_with("Lost coverage"));
    EXPECT_TRUE(mentions(checksOf(*results), "(run-2_bold.nii)"));
}

TEST_F(Workspace, FeatsCutoffBecomesTheCosinesThatItsFilterHalves) {
    std::string matrix = "/Matrix\n";
    for (int scan = 0; scan < 60; ++scan) matrix += fmt::format("{}\n", std::sin(scan * 0.4));
    write("design.fsf", "set fmri(paradigm_hp) 30\n");
    const auto results = fresh(settingsOf({writeRun()}, {{"design", write("design.mat", matrix)}}));
    EXPECT_EQ(std::ranges::count(results->designs->runs[0].roles, Role::Drift), 2);
}

TEST_F(Workspace, MasksAndLayersInMniSpaceGoThroughTheRegistration) {
    Simulation simulation = simulate({{48, 48, 36}, 30, 2});
    simulation.run.geometry.space = {};
    simulation.run.geometry.toWorld.translation() += Point(20, -25, 15);
    Settings settings = settingsOf({writeSimulation(simulation, path("raw"), "01", false)},
                                   {{"realign", "off"}, {"space", "mni"}, {"resolution", "4"}});
    const Domain& brain = *standardBrainMask(unrecorded);
    const Point centre(-30, -20, 40);
    const Domain ball =
        Domain::where(brain.geometry, [&](int voxel) { return (brain.geometry.worldOf(voxel) - centre).norm() < 15; });
    const std::string file = write("ball.nii", encodeNifti(NiftiHeader::of(brain.geometry), ball.filled().values, {}));
    EXPECT_LT((fresh(with(settings, {{"mask", file}}))->maps[0].domain->bounds().center() - centre).norm(), 3);

    const auto native = fresh(with(settings, {{"mask", file}, {"space", "native"}}));
    const Domain& tested = *native->maps[0].domain;
    EXPECT_GT((tested.bounds().center() - centre).norm(), 25);
    Layer layer{.image = std::make_shared<const Image>(readImage(file)), .file = file};
    layer.placeWith(*native, native->maps[0]);
    EXPECT_LT(
        (brain.geometry.toWorld * layer.toVoxels(tested.geometry.space)(tested.bounds().center()) - centre).norm(), 3);
    const auto unregistered = fresh(with(settings, {{"space", "native"}}));
    layer.placeWith(*unregistered, unregistered->maps[0]);
    EXPECT_TRUE(layer.isElsewhere);
}

TEST_F(Workspace, OnlyAdultMniSpacesGetLabels) {
    const auto hasAtlas = [&](const char* name, const Typed& options = {}) {
        return fresh<Analysis>(settingsOf({writeMap(name, 1)}, options, "threshold"))->maps[0].atlas != nullptr;
    };
    EXPECT_TRUE(hasAtlas("space-MNI152NLin6Asym_z.nii"));
    EXPECT_FALSE(hasAtlas("space-MNIInfant_cohort-2_z.nii"));
    EXPECT_FALSE(hasAtlas("spmT_0001.nii"));
    EXPECT_TRUE(hasAtlas("spmT_0001.nii", {{"input-space", "mni"}}));
}

TEST_F(Workspace, TheZerosOfAThresholdedMapCountAsTests) {
    const std::string map = rewrite(writeMap("z.nii", 1), [](const Volumes& z) {
        scanOf(z, 0) = (scanOf(z, 0).abs() > 2.3F).select(scanOf(z, 0), NAN);
    });
    const auto results = fresh<Analysis>(settingsOf({map}, {{"stat", "z"}}, "threshold"));
    EXPECT_EQ(results->maps[0].thresholded->survivors, 0);
    EXPECT_TRUE(mentions(checksOf(*results), "Already thresholded"));
}

TEST_F(Workspace, ChecksAreQuietOnSoundDataAndSpeakUpOnTheRest) {
    const std::string run = writeSimulation(simulate({{40, 40, 30}, 100, 1}), path("raw"), "01", false);
    const auto checksWith = [&](const Typed& options) { return checksOf(*fresh(settingsOf({run}, options))); };
    EXPECT_EQ(checksWith({}), "");
    EXPECT_TRUE(mentions(checksWith({{"high-pass", "12"}}), "the high-pass filter's cosines leave"));
    const Vector visual = fresh(settingsOf({run}, {{"drop", "0"}}))->designs->runs[0].matrix.col(1);
    const std::string alike = write("alike.tsv", formatTable({"u"}, visual + 0.2 * Vector::Random(100)));
    EXPECT_TRUE(mentions(checksWith({{"confounds", alike}}), "the confounds leave"));
    const std::string restless = write("fd.tsv", formatTable({"framewise_displacement"}, Vector::Ones(100)));
    EXPECT_TRUE(checksWith({{"confounds", restless}}).starts_with("Heavy motion"));

    // Averaging neighbours in space, and then in time, is what smoothing and a low-pass filter do.
    rewrite(run, [](const Volumes& scans) {
        const Domain all = Domain::where(scans.geometry, [](int) { return true; });
        const auto backend = makeCpuBackend();
        const auto smooth = Smoother(*backend, all, 3 * scans.geometry.voxelSize()).fromVolumes(scans.scans);
        for (Index scan = 0; scan < 100; ++scan) std::ranges::copy(smooth.readRow(scan), scans.scans.row(scan));
    });
    EXPECT_TRUE(mentions(checksWith({}), "Already smoothed"));
    rewrite(run, [](const Volumes& scans) {
        for (Index step = 0; step < Index{4} * 99; ++step)
            scanOf(scans, step % 99) = (scanOf(scans, step % 99) + scanOf(scans, step % 99 + 1)) / 2;
    });
    EXPECT_TRUE(mentions(checksWith({{"realign", "off"}}), "low-pass"));
}

} // namespace
} // namespace boldscope
