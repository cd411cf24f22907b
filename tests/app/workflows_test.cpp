#include "app/bench/comparison.hpp"
#include "app/io/table.hpp"
#include "app/report/time_course.hpp"
#include "app/workflows/group.hpp"
#include "app/workflows/null_check.hpp"
#include "compute/core/error.hpp"
#include "tests/app/workspace.hpp"

#include <fmt/format.h>

namespace boldscope {
namespace {

TEST_F(Workspace, ThePlantedEffectComesBackInPercent) {
    const auto results =
        fresh(settingsOf({writeRun("run-1"), writeRun("run-2", Eigen::Matrix3d::Identity(), 2)}, {{"fwhm", "0"}}));
    const ThresholdedMap& tap = results->maps[1];
    EXPECT_NEAR(tap.map->effect[slotAt(tap, activeAt)], 3, 0.4);
    EXPECT_GT(tap.thresholded->labels[slotAt(tap, activeAt)], 0);
    EXPECT_LT(results->maps[0].thresholded->survivors, 3);
}

TEST_F(Workspace, AClustersTimeCourseIsTheMeanOfAllItsVoxels) {
    Executor executor(Budget{}); // Where there is a GPU, an executor that keeps values takes it.
    const std::string run = writeRun();
    const auto results =
        analyse(executor, {settingsOf({run}, {{"realign", "off"}, {"fwhm", "0"}, {"contrast", "c=constant"}})});
    const ThresholdedMap& map = results->maps[0];
    const std::vector<int>& slots = map.thresholded->clusters.at(0).slots;
    ASSERT_GT(slots.size(), 600);
    const Buffer<float> scans = readRun(run).volumes.scans;
    const Space& space = map.domain->geometry.space;
    const TimeCourse course = timeCourseOf(*results, map, 1, {});
    const TimeCourse ofOne = timeCourseOf(*results, map, 0, {activeAt, space});
    ASSERT_EQ(course.raw.size(), scans.rows);
    for (Index scan = 0; scan < scans.rows; ++scan) {
        double sum = 0;
        for (const int slot : slots) sum += scans.row(scan)[map.domain->voxels[slot]];
        EXPECT_NEAR(course.raw[scan], sum / static_cast<double>(slots.size()), 2e-3);
        EXPECT_NEAR(ofOne.raw[scan], scans.row(scan)[map.domain->geometry.voxelAt({activeAt, space})], 2e-3);
    }
    EXPECT_TRUE(timeCourseOf(*results, map, 0, {{900, 0, 0}, space}).raw.empty());
}

TEST_F(Workspace, EventFilesGoToTheRunsAndConditionsThatTheirNamesGive) {
    Settings settings =
        settingsOf({writeRun("run-01"), writeRun("run-02", Eigen::Matrix3d::Identity(), 2)}, {{"realign", "off"}});
    auto& events = settings.edit<ReadEvents>().files;
    events = {write("a_run-2_events.txt", "20 5 1"), write("a_run-1_events.txt", "10 5 1"), write("b/run-1.txt", ""),
              write("b/run-2.txt", "40 5 1")};
    const auto results = fresh(settings);
    EXPECT_EQ(results->designs->events[0], (std::vector<Event>{{"a", 10, 5}}));
    EXPECT_EQ(results->designs->events[1], (std::vector<Event>{{"a", 20, 5}, {"b", 40, 5}}));

    events = {write("Run2/a.txt", "20 5 1"), write("Run1/a.txt", "10 5 1"), write("b_run_2.txt", "40 5 1")};
    EXPECT_EQ(fresh(settings)->designs->events, results->designs->events);
    events = {write("x/a.txt", "20 5 1"), write("y/a.txt", "10 5 1"), write("x/b.txt", ""), write("y/b.txt", "")};
    EXPECT_TRUE(mentions(refusal([&] { fresh(settings); }), "would both give 'a'"));
    settings.inputs = {writeRun("sub-01"), writeRun("sub-02")};
    EXPECT_TRUE(mentions(refusal([&] { fresh(settings); }), "one subject's runs"));
}

TEST_F(Workspace, RunsOnOtherGridsGoToOneReference) {
    const Settings settings = settingsOf({writeRun("run-1"), writeRun("run-2", storageOrientations()[21], 2)});
    const ThresholdedMap tap = fresh(settings)->maps[1];
    EXPECT_LT(
        (tap.domain->geometry.worldOf(tap.domain->voxels[tap.thresholded->clusters[0].peaks[0]]) - activeAt).norm(), 6);
    EXPECT_TRUE(mentions(refusal([&] { fresh(with(settings, {{"realign", "off"}})); }), "not on the grid"));
}

TEST_F(Workspace, ACensoredScanAndANanHaveNoEffectOnTheRest) {
    Settings settings = settingsOf({writeRun()}, {{"drop", "0"}, {"realign", "off"}, {"censor-fd", "0.5"}});
    write("sub-01_task-a_bold.json", R"({"SliceTiming": [0,1,0,1,0,1,0,1,0,1,0,1,0,1]})");
    settings.edit<ChooseConfounds>().files = {
        write("fd.tsv", formatTable({"framewise_displacement"}, Vector::Unit(60, 20)))};
    const Scans run = readRun(settings.inputs[0]);
    const NiftiHeader header = readHeader(settings.inputs[0]);
    const auto clean = fresh(settings);
    std::ranges::fill(rowOf<float>(run.volumes.scans, 20), 1e5F);
    std::fill_n(run.volumes.scans.row(20), 2000, NAN);
    write("sub-01_task-a_bold.nii", encodeNifti(header, run.volumes.scans, {}));
    EXPECT_TRUE(haveSameMaps(*fresh(settings), *clean));

    run.volumes.scans.row(5)[header.geometry.voxelAt({{2, 2, 2}, header.geometry.space})] = NAN;
    write("sub-01_task-a_bold.nii", encodeNifti(header, run.volumes.scans, {}));
    const auto holed = fresh(settings);
    EXPECT_LT(slotAt(holed->maps[1], {2, 2, 2}), 0);
    EXPECT_EQ(holed->mask->domain.size(), clean->mask->domain.size() - 1);
    EXPECT_NEAR(holed->maps[1].map->z[slotAt(holed->maps[1], activeAt)],
                clean->maps[1].map->z[slotAt(clean->maps[1], activeAt)], 0.05);
}

TEST_F(Workspace, RealigningACutOutBrainLeavesItsBackgroundBlank) {
    const Settings settings = settingsOf({writeRun()});
    const Scans run = readRun(settings.inputs[0]);
    const NiftiHeader header = readHeader(settings.inputs[0]);
    const Domain air =
        Domain::where(header.geometry, [&](int voxel) { return header.geometry.worldOf(voxel).norm() > 25; });
    for (Index scan = 0; scan < header.volumes; ++scan) {
        for (const int voxel : air.voxels) run.volumes.scans.row(scan)[voxel] = 0;
    }
    write("sub-01_task-a_bold.nii", encodeNifti(header, run.volumes.scans, {}));
    const auto results = fresh(settings);
    EXPECT_TRUE(results->motion->applied());
    EXPECT_TRUE(results->mask->hasBaseline);
    EXPECT_EQ(results->mask->domain.size() + air.size(), run.volumes.scans.columns);
}

TEST_F(Workspace, GroupTestsMatchTheirFormulas) {
    const Geometry grid{{1, 1, 1}};
    Settings settings = settingsOf({}, {}, "group");
    for (const float value : {5.F, 7.F, 9.F, 4.F, 4.F, 7.F}) {
        settings.inputs.push_back(write(fmt::format("sub-{}_effect.nii", settings.inputs.size()),
                                        encodeNifti(NiftiHeader::of(grid), std::vector{value}, {})));
    }
    const auto tUnder = [&](const std::string& test) {
        settings = with(settings, {{"test", test}});
        return fresh<GroupAnalysis>(settings)->maps[0].map->statistic[0];
    };
    EXPECT_NEAR(tUnder("one-sample"), 6 / std::sqrt(4.0 / 6), 1e-4);
    EXPECT_TRUE(mentions(refusal([&] { tUnder("two-sample"); }), "--split"));
    settings.edit<DesignGroup>().split = 3;
    EXPECT_NEAR(tUnder("two-sample"), 2 / std::sqrt(3.5 * 2 / 3), 1e-4);
    EXPECT_TRUE(mentions(refusal([&] { tUnder("paired"); }), "would be paired"));
    settings.edit<DesignGroup>().covariates =
        write("participants.tsv",
              "participant_id\tsite\nsub-5\tB\nsub-0\ta\nsub-3\tb\nsub-1\ta\nsub-2\ta\nsub-4\tb\nsub-9\tc\n");
    EXPECT_NEAR(tUnder("one-sample"), 6 / std::sqrt(3.5 / 6), 1e-4);
    settings.edit<DesignGroup>().covariates =
        write("units.csv", "id,age\nnumber,years\n5,20\n4,31\n3,22\n2,40\n1,25\n0,33\n");
    EXPECT_EQ(fresh<GroupAnalysis>(settings)->designs->runs[0].matrix(0, 1), 33 - 28.5);
    settings.edit<DesignGroup>().covariates.clear();
    settings.edit<DesignGroup>().covariateColumns = "site";
    EXPECT_TRUE(mentions(refusal([&] { fresh(settings); }), "--covariates"));
    settings.edit<DesignGroup>().covariateColumns.clear();
    for (int i = 3; i < 6; ++i) {
        const Path later = path(fmt::format("sub-{}_ses-2_effect.nii", i - 3));
        std::filesystem::rename(std::exchange(settings.inputs[i], later), later);
    }
    EXPECT_NEAR(tUnder("paired"), 2 / std::sqrt(1.0 / 3), 1e-4);
    settings.inputs.push_back(write("other.nii", encodeNifti(NiftiHeader::of({{2, 1, 1}}), std::vector{1.F, 1.F}, {})));
    EXPECT_TRUE(mentions(refusal([&] { fresh(settings); }), "other.nii"));
}

TEST_F(Workspace, TwoContrastsAreRefusedAsOneSampleAlsoOnceTheyAreLoaded) {
    Settings settings = settingsOf({}, {}, "group");
    for (const char* name : {"1_contrast-a", "2_contrast-a", "1_contrast-b", "2_contrast-b"}) {
        const std::vector value{std::exp(static_cast<float>(settings.inputs.size()))};
        settings.inputs.push_back(
            write(fmt::format("sub-{}.nii", name), encodeNifti(NiftiHeader::of({{1, 1, 1}}), value, {})));
    }
    Executor executor(Budget{});
    EXPECT_EQ(analyse(executor, {with(settings, {{"test", "paired"}})})->maps.size(), 1);
    EXPECT_TRUE(mentions(refusal([&] { analyse(executor, {settings}); }), "differ in 'contrast'"));
}

TEST_F(Workspace, AMapThatIsMadeAloneEqualsTheOneMadeWithTheRest) {
    const Settings settings = settingsOf({writeRun()}, {{"threshold", "perm-mass:0.1"}, {"permutations", "30"}});
    Executor together(Budget{});
    const auto all = analyse(together, {.settings = settings, .transients = WithTransients::Always});
    Executor executor(Budget{});
    for (const auto& [name, index] : {std::pair("tap", 1), {transientsName, 2}, {"look", 0}, {"nosuch", 0}}) {
        Analysis expected;
        expected.maps = {all->maps.at(index)};
        EXPECT_TRUE(haveSameMaps(*analyse(executor, {.settings = settings, .onlyMap = name}), expected)) << name;
    }
}

TEST_F(Workspace, AWorkflowSeesOnlyTheParametersThatItSaves) {
    const Settings plain = settingsOf({writeRun()}, {}, "transients");
    const Settings replayed = with(plain, {{"space", "mni"}, {"contrast", "c=nosuch"}, {"template", "/none.nii"}});
    EXPECT_TRUE(haveSameMaps(*fresh<Analysis>(replayed), *fresh<Analysis>(plain)));
}

TEST_F(Workspace, TheNullCheckFindsTheNominalRateBesideARealEffect) {
    Executor executor(Budget{});
    const NullCheck check =
        nullCheck(executor, settingsOf({writeRun()}, {{"realign", "off"}, {"fwhm", "0"}, {"noise", "ols"}}), 40);
    EXPECT_NEAR(check.voxelsAt05.value, 0.05, 0.01);
    EXPECT_LT(check.anySurvivor.value, 0.25);
    EXPECT_NEAR(rateOf(0.05, 200).high, 0.0896, 1e-4);
}

TEST_F(Workspace, BackEndsAgreeKernelByKernel) {
    const Settings settings = settingsOf({writeRun()});
    const Comparison comparison = compareBackends(settings);
    ASSERT_GE(comparison.contenders.size(), 2);
    for (const char* kernel : {"A-matrix", "smooth", "least squares", "t and F"}) {
        EXPECT_LT(comparison.find(kernel, comparison.contenders.size() - 1)->difference.value_or(1), 5e-3) << kernel;
    }
}

} // namespace
} // namespace boldscope
