#include "app/analysis/null_check.hpp"
#include "app/analysis/runner.hpp"
#include "app/analysis/time_course.hpp"
#include "app/bench/comparison.hpp"
#include "app/io/events.hpp"
#include "app/io/table.hpp"
#include "compute/core/error.hpp"
#include "tests/app/workspace.hpp"

#include <fmt/format.h>
#include <set>

namespace boldscope {
namespace {

std::set<std::string> stagesThatRan(const Results& results) {
    std::set<std::string> names;
    for (const Timing& timing : results.timings) {
        if (timing.activity == Activity::Stage) names.insert(timing.stage);
    }
    return names;
}

Results fresh(const Settings& settings) { return Pipeline(Pipeline::Use::Once).run({settings}); }

void expectSameMaps(const Results& found, const Results& expected) {
    ASSERT_EQ(found.maps.size(), expected.maps.size());
    for (std::size_t i = 0; i < found.maps.size(); ++i) {
        EXPECT_TRUE(found.maps[i].map->z == expected.maps[i].map->z);
        EXPECT_TRUE(found.maps[i].thresholded->labels == expected.maps[i].thresholded->labels);
    }
}

class Caching : public Workspace {
protected:
    struct Change {
        std::string parameter;
        std::string value;
        Settings from;
        std::string stages;
    };

    std::vector<Change> changes() const {
        const std::string run = writeRun();
        write("sub-01_task-a_bold.json", R"({"SliceTiming": [0,1,0,1,0,1,0,1,0,1,0,1,0,1]})");
        const NiftiHeader header = readHeader(run);
        const Settings base{
            .inputs = {run},
            .events = {write(
                "rt.tsv",
                "onset\tduration\ttrial_type\trt\n6\t12\ttap\t1\n38\t12\ttap\t2\n70\t12\ttap\t4\n20\t9\tlook\t1\n")},
            .backend = "cpu"};
        const auto with = [&](const std::string& name, const std::string& value, Settings settings) {
            parameterNamed(name).write(settings, {value});
            return settings;
        };
        const Settings permuted = with("permutations", "20", with("threshold", "perm-mass:0.1", base));
        const Settings searching{Job::Transients, {run}};
        const Settings group{Job::Group, {run}};
        std::vector<float> ramp(header.geometry.shape.voxels());
        std::iota(ramp.begin(), ramp.end(), -500.F);
        const std::string volume = write("volume.nii", encodeNifti(header, ramp, {}));
        const Settings map{.job = Job::Threshold,
                           .inputs = {volume},
                           .stat = "t",
                           .dof = "9",
                           .smoothness = 8,
                           .threshold = "rft:0.05"};
        const std::string table =
            write("table.tsv", formatTable({"u", "v"}, Matrix::NullaryExpr(60, 2, [](Index row, Index column) {
                                               return std::sin(row * (column + 1));
                                           })));
        const std::string refit = "design model fit contrast threshold";
        const std::string resample = "scans resample mask smooth " + refit;
        const std::string registers = "register";
        return {{"tr", "2.1", base, resample},
                {"mask", volume, base, "mask smooth fit contrast threshold"},
                {"orientation", "qform", base, "load realign " + resample},
                {"stat", "z", map, "contrast threshold"},
                {"dof", "30", map, "contrast threshold"},
                {"smoothness", "12", map, "smoothness threshold"},
                {"drop", "2", base, resample},
                {"realign", "off", base, "realign " + resample},
                {"reference", "3", base, "realign " + resample},
                {"slice-timing", "off", base, resample},
                {"reference-time", "0", base, resample},
                {"fwhm", "8", base, "smooth fit contrast threshold"},
                {"anat", volume, base, registers + " threshold"},
                {"anat-start", "1,0,0,0,0,0", with("anat", volume, base), registers + " threshold"},
                {"space", "mni", with("anat", volume, base), registers + " threshold"},
                {"template", volume, base, ""},
                {"resolution", "3", base, ""},
                {"atlas", volume, base, ""},
                {"events", path("sub-01_task-a_events.tsv"), base, refit},
                {"event-table", "onset,duration\n9,20\n", base, refit},
                {"design", table, base, refit},
                {"hrf", "glover", base, refit},
                {"hrf-delay", "1", base, refit},
                {"fir-bins", "3", with("hrf", "fir", base), refit},
                {"modulator", "rt", base, refit},
                {"high-pass", "64", base, refit},
                {"confounds", table, base, "scans " + refit},
                {"confound-columns", "none", base, "scans " + refit},
                {"censor-fd", "50", base, "scans design model"},
                {"noise", "ar1", base, "fit contrast threshold"},
                {"test", "paired", group, "smooth " + refit},
                {"split", "20", with("test", "two-sample", group), refit},
                {"covariates", table, group, refit},
                {"covariate-columns", "u", with("covariates", table, group), refit},
                {"contrast", "d=tap-look", base, "model contrast threshold"},
                {"f-contrast", "f=tap;look", base, "model contrast threshold"},
                {"threshold", "perm-mass:0.2", permuted, "threshold"},
                {"sided", "positive", permuted, "permute threshold"},
                {"connectivity", "6", base, "threshold"},
                {"min-voxels", "4", permuted, "threshold"},
                {"cluster-p", "0.01", permuted, "permute threshold"},
                {"permutations", "30", permuted, "permute threshold"},
                {"seed", "2", permuted, "permute threshold"},
                {"widths", "8", searching, "transients threshold"},
                {"transients-of", "residuals", searching, "transients threshold"},
                {"backend", "cpu", with("backend", "auto", base), "realign " + resample},
                {"threads", "1", base, "realign " + resample}};
    }
};

TEST_F(Caching, EveryParameterRerunsOnlyItsStagesAndEqualsAFreshRun) {
    const auto all = changes();
    for (const Parameter& parameter : parameters()) {
        SCOPED_TRACE(parameter.name);
        const auto change = std::ranges::find(all, parameter.name, &Change::parameter);
        ASSERT_NE(change, all.end());
        Pipeline pipeline(Pipeline::Use::Repeatedly);
        pipeline.run({change->from});
        Settings next = change->from;
        parameter.write(next, {change->value});
        const Results found = pipeline.run({next});
        const auto expected = splitList(change->stages, " ");
        EXPECT_EQ(stagesThatRan(found), std::set(expected.begin(), expected.end()));
        EXPECT_TRUE(stagesThatRan(pipeline.run({next})).empty());
        expectSameMaps(found, Pipeline(Pipeline::Use::Once, found.makeBackend()).run({next}));
    }
}

TEST_F(Workspace, ThePlantedEffectComesBackInPercent) {
    const Results results =
        fresh({.inputs = {writeRun("run-1"), writeRun("run-2", Eigen::Matrix3d::Identity(), 2)}, .fwhm = 0});
    const MapResult& tap = results.maps[1];
    EXPECT_NEAR(tap.map->effect[tap.mask->slotAt(activeAt)], 3, 0.4);
    EXPECT_GT(tap.thresholded->labels[tap.mask->slotAt(activeAt)], 0);
    EXPECT_LT(results.maps[0].thresholded->survivors, 3);
}

TEST_F(Workspace, AClustersTimeCourseIsTheMeanOfAllItsVoxels) {
    // Where there is a GPU, a pipeline that runs repeatedly takes it.
    const Results results =
        Pipeline(Pipeline::Use::Repeatedly)
            .run({{.inputs = {writeRun()}, .realign = "off", .fwhm = 0, .contrasts = {"c=constant"}}});
    const MapResult& map = results.maps[0];
    const std::vector<int>& slots = map.thresholded->clusters.at(0).slots;
    ASSERT_GT(slots.size(), 600);
    const Buffer<float>& scans = results.loaded->runs[0].volumes.scans;
    const TimeCourse course = timeCourseOf(results, map, 1, Point::Zero());
    const TimeCourse ofOne = timeCourseOf(results, map, 0, activeAt);
    ASSERT_EQ(course.raw.size(), scans.rows);
    for (Index scan = 0; scan < scans.rows; ++scan) {
        double sum = 0;
        for (const int slot : slots) sum += scans.row(scan)[map.mask->voxels[slot]];
        EXPECT_NEAR(course.raw[scan], sum / static_cast<double>(slots.size()), 2e-3);
        EXPECT_NEAR(ofOne.raw[scan], scans.row(scan)[map.mask->geometry.voxelAt(activeAt)], 2e-3);
    }
    EXPECT_TRUE(timeCourseOf(results, map, 0, {900, 0, 0}).raw.empty());
}

TEST_F(Workspace, EventFilesGoToTheRunsAndConditionsThatTheirNamesGive) {
    const Results results =
        fresh({.inputs = {writeRun("run-01"), writeRun("run-02")},
               .realign = "off",
               .events = {write("a_run-2_events.txt", "20 5 1"), write("a_run-1_events.txt", "10 5 1"),
                          write("b/run-1.txt", ""), write("b/run-2.txt", "40 5 1")}});
    EXPECT_EQ(results.designs->events[0], (std::vector<Event>{{"a", 10, 5}}));
    EXPECT_EQ(results.designs->events[1], (std::vector<Event>{{"a", 20, 5}, {"b", 40, 5}}));

    Settings settings = results.settings;
    settings.events = {write("Run2/a.txt", "20 5 1"), write("Run1/a.txt", "10 5 1"), write("b_run_2.txt", "40 5 1")};
    EXPECT_EQ(fresh(settings).designs->events, results.designs->events);
    settings.events = {write("x/a.txt", "20 5 1"), write("y/a.txt", "10 5 1"), write("x/b.txt", ""),
                       write("y/b.txt", "")};
    EXPECT_TRUE(mentions(refusal([&] { fresh(settings); }), "would both give 'a'"));
    settings.inputs = {writeRun("sub-01"), writeRun("sub-02")};
    EXPECT_TRUE(mentions(refusal([&] { fresh(settings); }), "one subject's runs"));
}

TEST_F(Workspace, RunsOnOtherGridsGoToOneReference) {
    const Settings settings{.inputs = {writeRun("run-1"), writeRun("run-2", storageOrientations()[21], 2)}};
    const MapResult tap = fresh(settings).maps[1];
    EXPECT_LT((tap.mask->geometry.worldOf(tap.mask->voxels[tap.thresholded->clusters[0].peaks[0]]) - activeAt).norm(),
              6);
    EXPECT_TRUE(mentions(refusal([&] { fresh({.inputs = settings.inputs, .realign = "off"}); }), "not on the grid"));
}

TEST_F(Workspace, ACensoredScanAndANanHaveNoEffectOnTheRest) {
    Settings settings{.inputs = {writeRun()}, .drop = 0, .realign = "off", .censorFd = 0.5};
    write("sub-01_task-a_bold.json", R"({"SliceTiming": [0,1,0,1,0,1,0,1,0,1,0,1,0,1]})");
    settings.confounds = {write("fd.tsv", formatTable({"framewise_displacement"}, Vector::Unit(60, 20)))};
    Loaded loaded = inspect(settings);
    readRuns(loaded, Job::Analyze, {});
    const auto& run = loaded.runs[0];
    const Results clean = fresh(settings);
    std::ranges::fill(rowOf<float>(run.volumes.scans, 20), 1e5F);
    std::fill_n(run.volumes.scans.row(20), 2000, NAN);
    write("sub-01_task-a_bold.nii", encodeNifti(run.header, run.volumes.scans, {}));
    expectSameMaps(fresh(settings), clean);

    run.volumes.scans.row(5)[run.header.geometry.voxelAt({2, 2, 2})] = NAN;
    write("sub-01_task-a_bold.nii", encodeNifti(run.header, run.volumes.scans, {}));
    const Results holed = fresh(settings);
    EXPECT_EQ(holed.masked->mask.size(), clean.masked->mask.size() - 1);
    EXPECT_NEAR(holed.maps[1].map->z[holed.masked->mask.slotAt(activeAt)],
                clean.maps[1].map->z[clean.masked->mask.slotAt(activeAt)], 0.05);
}

TEST_F(Workspace, RealigningACutOutBrainLeavesItsBackgroundBlank) {
    const Settings settings{.inputs = {writeRun()}};
    Loaded loaded = inspect(settings);
    readRuns(loaded, Job::Analyze, {});
    const auto& run = loaded.runs[0];
    const Mask air =
        Mask::where(run.header.geometry, [&](int voxel) { return run.header.geometry.worldOf(voxel).norm() > 25; });
    for (Index scan = 0; scan < run.scans; ++scan) {
        for (const int voxel : air.voxels) run.volumes.scans.row(scan)[voxel] = 0;
    }
    write("sub-01_task-a_bold.nii", encodeNifti(run.header, run.volumes.scans, {}));
    const Results results = fresh(settings);
    EXPECT_TRUE(results.motion->applied());
    EXPECT_TRUE(results.masked->hasBaseline);
    EXPECT_EQ(results.masked->mask.size() + air.size(), run.volumes.scans.columns);
}

TEST_F(Workspace, GroupTestsMatchTheirFormulas) {
    const Geometry grid{{1, 1, 1}};
    Settings settings{Job::Group};
    for (const float value : {5.F, 7.F, 9.F, 4.F, 4.F, 7.F}) {
        settings.inputs.push_back(write(fmt::format("sub-{}_effect.nii", settings.inputs.size()),
                                        encodeNifti(NiftiHeader::of(grid), std::vector{value}, {})));
    }
    const auto tUnder = [&](const std::string& test) {
        settings.test = test;
        return fresh(settings).maps[0].map->statistic[0];
    };
    EXPECT_NEAR(tUnder("one-sample"), 6 / std::sqrt(4.0 / 6), 1e-4);
    EXPECT_NEAR(tUnder("two-sample"), 2 / std::sqrt(3.5 * 2 / 3), 1e-4);
    EXPECT_TRUE(mentions(refusal([&] { tUnder("paired"); }), "would be paired"));
    settings.covariates =
        write("participants.tsv",
              "participant_id\tsite\nsub-5\tB\nsub-0\ta\nsub-3\tb\nsub-1\ta\nsub-2\ta\nsub-4\tb\nsub-9\tc\n");
    EXPECT_NEAR(tUnder("one-sample"), 6 / std::sqrt(3.5 / 6), 1e-4);
    settings.covariates = write("units.csv", "id,age\nnumber,years\n5,20\n4,31\n3,22\n2,40\n1,25\n0,33\n");
    EXPECT_TRUE(mentions(refusal([&] { fresh(settings); }), "row of units"));
    settings.covariates.clear();
    settings.covariateColumns = "site";
    EXPECT_TRUE(mentions(refusal([&] { fresh(settings); }), "--covariates"));
    settings.covariateColumns.clear();
    for (int i = 3; i < 6; ++i) {
        const Path later = path(fmt::format("sub-{}_ses-2_effect.nii", i - 3));
        std::filesystem::rename(std::exchange(settings.inputs[i], later), later);
    }
    EXPECT_NEAR(tUnder("paired"), 2 / std::sqrt(1.0 / 3), 1e-4);
    settings.inputs.push_back(write("other.nii", encodeNifti(NiftiHeader::of({{2, 1, 1}}), std::vector{1.F, 1.F}, {})));
    EXPECT_TRUE(mentions(refusal([&] { fresh(settings); }), "other.nii"));
}

TEST_F(Workspace, TwoContrastsAreRefusedAsOneSampleAlsoOnceTheyAreLoaded) {
    Settings settings{Job::Group};
    for (const char* name : {"1_contrast-a", "2_contrast-a", "1_contrast-b", "2_contrast-b"}) {
        const std::vector value{std::exp(static_cast<float>(settings.inputs.size()))};
        settings.inputs.push_back(
            write(fmt::format("sub-{}.nii", name), encodeNifti(NiftiHeader::of({{1, 1, 1}}), value, {})));
    }
    Pipeline pipeline(Pipeline::Use::Repeatedly);
    settings.test = "paired";
    EXPECT_EQ(pipeline.run({settings}).maps.size(), 1);
    settings.test = "one-sample";
    EXPECT_TRUE(mentions(refusal([&] { pipeline.run({settings}); }), "differ in 'contrast'"));
}

TEST_F(Workspace, AMapThatIsMadeAloneEqualsTheOneMadeWithTheRest) {
    const Settings settings{.inputs = {writeRun()}, .threshold = "perm-mass:0.1", .permutations = 30};
    const Results all = Pipeline(Pipeline::Use::Repeatedly).run({.settings = settings, .transients = true});
    Pipeline pipeline(Pipeline::Use::Repeatedly);
    for (const auto& [focus, index] : {std::pair("tap", 1), {transientsName, 2}, {"look", 0}, {"nosuch", 0}}) {
        const Results alone = pipeline.run({settings, focus});
        Results expected = all;
        expected.maps = {all.maps.at(index)};
        expectSameMaps(alone, expected);
    }
}

TEST_F(Workspace, TheNullCheckFindsTheNominalRateBesideARealEffect) {
    Pipeline pipeline(Pipeline::Use::Repeatedly);
    const NullCheck check =
        nullCheck(pipeline, {.inputs = {writeRun()}, .realign = "off", .fwhm = 0, .noise = "ols"}, 40);
    EXPECT_NEAR(check.voxelsAt05.value, 0.05, 0.01);
    EXPECT_LT(check.anySurvivor.value, 0.25);
    EXPECT_NEAR(rateOf(10, 200).high, 0.0896, 1e-4);
}

TEST_F(Workspace, BackEndsAgreeKernelByKernel) {
    const Settings settings{.inputs = {writeRun()}};
    const Comparison comparison =
        compareBackends(settings, *Pipeline(Pipeline::Use::Repeatedly).run({settings}).loaded);
    ASSERT_GE(comparison.contenders.size(), 2);
    for (const char* kernel : {"A-matrix", "smooth", "least squares", "t and F"}) {
        EXPECT_LT(comparison.find(kernel, comparison.contenders.size() - 1)->difference.value_or(1), 5e-3) << kernel;
    }
}

TEST_F(Workspace, TheRunnerEndsOnTheNewestRequestAndCanBeCancelled) {
    std::promise<void> started;
    std::promise<double> finished;
    std::once_flag once;
    Runner runner({[&](const Shared<Results>& results) {
                       if (results->settings.fwhm == 9)
                           finished.set_value(results->maps[0].thresholded->threshold.level);
                   },
                   [](const std::string& message, const std::string&) { ADD_FAILURE() << message; },
                   [](const std::string&, double) {},
                   [&](const NullDistribution&) { std::call_once(once, [&] { started.set_value(); }); }, [] {}});
    const std::string run = writeRun();
    runner.submit({{.inputs = {run}, .threshold = "perm-tfce:0.05", .permutations = 10'000'000}});
    started.get_future().wait();
    for (int fwhm = 1; fwhm <= 9; ++fwhm)
        runner.submit({{.inputs = {run}, .fwhm = static_cast<double>(fwhm), .threshold = "z:2"}});
    EXPECT_EQ(finished.get_future().get(), 2);
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(Pipeline(Pipeline::Use::Once).run({{.inputs = {run}}}, {stop.get_token()}), Cancelled);
}

} // namespace
} // namespace boldscope
