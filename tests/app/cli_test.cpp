#include "app/io/table.hpp"
#include "app/io/transforms.hpp"
#include "app/report/manifest.hpp"
#include "app/report/tables.hpp"
#include "app/simulation/simulation.hpp"
#include "compute/preprocess/brain_mask.hpp"
#include "compute/registration/coregistration.hpp"
#include "compute/registration/starts.hpp"
#include "tests/app/workspace.hpp"

#include <csignal>
#include <fmt/core.h>
#include <sys/resource.h>

namespace boldscope {
namespace {

namespace fs = std::filesystem;

Point peakOf(const Image& image) {
    return image.geometry.worldOf(std::ranges::max_element(image.values) - image.values.begin());
}

TEST_F(Workspace, LeftStaysLeftInFilesForAll48StorageOrientations) {
    for (const Eigen::Matrix3d& storage : storageOrientations()) {
        const std::string run = writeRun("sub-01_task-a", storage);
        ASSERT_EQ(cli({"analyze", run, "--contrast", "c=tap", "--out", path("out")}).status, 0);
        const Image z = readImage(path("out/sub-01_task-a_contrast-c_stat-z_statmap.nii.gz"));
        EXPECT_TRUE(z.geometry.sameGrid(readHeader(run).geometry));
        EXPECT_TRUE(
            z.geometry.sameGrid(readHeader(fileEnding("out", "c_stat-z_statmap.nii.gz"), HeaderForm::Qform).geometry));
        EXPECT_LT((peakOf(z) - activeAt).norm(), 6) << storage;
        const Table clusters = parseTable(readText(fileEnding("out", "_clusters.tsv")));
        EXPECT_NEAR(clusters.number(0, clusters.find("x")), activeAt.x(), 4.1);
    }
}

TEST_F(Workspace, ASavedAnalysisReplaysAfterItsFolderMovedAndNoticesChanges) {
    ASSERT_EQ(cli({"analyze", writeRun("a/sub-01"), "--fwhm", "5", "--hrf", "Glover", "--contrast", "it's=tap-look",
                   "--out", path("a/out")})
                  .status,
              0);
    fs::rename(path("a"), path("b"));
    EXPECT_EQ(cli({"analyze", "--settings", path("b/out/analysis.json"), "--out", path("again")}).errors, "");
    EXPECT_EQ(readImage(fileEnding("again", "s_stat-t_statmap.nii.gz")).values,
              readImage(fileEnding("b/out", "s_stat-t_statmap.nii.gz")).values);
    write("b/sub-01_events.tsv", "onset,duration,trial_type\n1,9,tap\n40,9,look\n");
    EXPECT_TRUE(mentions(cli({"analyze", "--settings", path("b/out/analysis.json"), "--out", path("again")}).errors,
                         "sub-01_events.tsv has changed"));
    EXPECT_TRUE(mentions(commandLineOf(readManifest(path("again/analysis.json")).settings, "my out"),
                         R"(--fwhm 5 --hrf glover --contrast 'it'\''s=tap-look' --out 'my out')"));
}

// The files in tests/data/saved-0.1.0 were written by that version, for the run that `writeRun` makes.
TEST_F(Workspace, AnAnalysisThatVersionOneSavedOpensWholeAndReplays) {
    const Path released = Path(BOLDSCOPE_TEST_DATA) / "saved-0.1.0";
    const std::string run = writeRun();
    const std::string saved = write("out/analysis.json", readText(released / "analysis.json"));
    EXPECT_EQ(readManifest(saved).settings, settingsOf({run}, {{"drop", "1"},
                                                               {"reference", "5"},
                                                               {"fwhm", "5"},
                                                               {"hrf", "glover+derivative"},
                                                               {"high-pass", "100"},
                                                               {"noise", "ar1"},
                                                               {"contrast", "d=tap-look"},
                                                               {"f-contrast", "f=tap;look"},
                                                               {"threshold", "perm-mass:0.05"},
                                                               {"permutations", "100"},
                                                               {"connectivity", "18"},
                                                               {"backend", "cpu"}}));
    ASSERT_EQ(cli({"analyze", "--settings", saved, "--out", path("again")}).status, 0);
    const Table expected = parseTable(readText(released / "clusters.tsv"));
    const Table found = parseTable(readText(fileEnding("again", "d_clusters.tsv")));
    ASSERT_EQ(found.size(), expected.size());
    // Instruction sets round differently, so the last digit may differ.
    for (const char* column : {"voxels", "peak_z", "x", "y", "z", "mean_effect", "p_fwe"})
        EXPECT_NEAR(found.number(0, found.find(column)), expected.number(0, expected.find(column)), 0.003) << column;

    const std::string sidecar = write("sub-01_task-a_bold.json", "{}");
    EXPECT_EQ(readManifest(saved).changes().back(), sidecar + " is new since the analysis was saved");
}

TEST_F(Workspace, AnAnalysisSavedWithTheOldNoiseModelIsRefittedAndSaysSo) {
    const std::string run = writeRun();
    const std::string saved = write(
        "old.json",
        R"({"format_version": 1, "command": "analyze", "inputs": ["sub-01_task-a_bold.nii"], "settings": {"noise": "auto"}})");
    const Outcome replayed = cli({"analyze", "--settings", saved, "--out", path("again")});
    EXPECT_EQ(replayed.status, 0);
    EXPECT_TRUE(mentions(replayed.errors, "refitted"));
    EXPECT_TRUE(haveSameMaps(*fresh(readManifest(saved).settings), *fresh(settingsOf({run}))));
    EXPECT_TRUE(readManifest(path("again/analysis.json")).changes().empty());
}

TEST(Manifest, FormatVersionOneOpensAndLaterOnesAreNamed) {
    const std::string text =
        R"({"format_version": 1, "command": "group", "inputs": ["a.nii"], "settings": {"seed": 7, "split": null, "contrast": ["c=mean"]}})";
    EXPECT_EQ(parseManifest(text, "/data").settings,
              settingsOf({"/data/a.nii"}, {{"contrast", "c=mean"}, {"seed", "7"}, {"first-levels", "trust"}}, "group"));
    EXPECT_ANY_THROW(parseManifest(R"({"format_version": 3})", "/data"));
    const std::string damaged = R"({"files": [{"path": "a", "relative": "a", "bytes": 1, "crc32": 2e29}], )";
    EXPECT_ANY_THROW(parseManifest(damaged + text.substr(1), "/data"));
}

TEST_F(Workspace, BadInputExitsWithTwoNamesTheCauseAndWritesNothing) {
    const std::string run = writeRun();
    NiftiHeader far = readHeader(run);
    far.geometry.toWorld.translation().x() += 500;
    const std::string mask = write(
        "far.nii", encodeNifti(NiftiHeader::of(far.geometry), std::vector<float>(far.geometry.shape.voxels(), 1), {}));
    for (const auto& [option, value, cause] : {std::array<std::string, 3>{"--contrast", "c=nosuch", "nosuch"},
                                               {"--contrast", "c=tap-tap", "no weight"},
                                               {"--fwhm", "-1", "--fwhm"},
                                               {"--threshold", "fdr:5", "fdr:5"},
                                               {"--mask", mask, "misses the brain"},
                                               {"--events", path("none.tsv"), "none.tsv"},
                                               {"--drop", "59", "--drop"},
                                               {"--high-pass", "0.01", "period in seconds"},
                                               {"--reference", "60", "0 to 59"},
                                               {"--nosuch", "1", "--nosuch"}}) {
        const Outcome outcome = cli({"analyze", run, option, value, "--out", path("out")});
        EXPECT_EQ(outcome.status, 2) << option;
        EXPECT_TRUE(mentions(outcome.errors, cause));
        EXPECT_FALSE(fs::exists(path("out")));
    }
}

TEST_F(Workspace, AFolderHoldsOneWholeAnalysisWhateverHappens) {
    const std::string run = writeRun();
    const std::string notes = write("out/notes.txt", "mine");
    ASSERT_EQ(cli({"analyze", run, "--contrast", "old=tap", "--out", path("out")}).status, 0);
    const std::string before = readText(path("out/analysis.json"));

    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit full{3000, limit.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    const int status = cli({"analyze", run, "--contrast", "new=tap", "--out", path("out")}).status;
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_EQ(status, 1);
    EXPECT_TRUE(mentions(cli({"analyze", writeRun("sub-02"), "--out", path("out")}).errors, "another analysis"));
    EXPECT_EQ(cli({"analyze", run, "--mask", fileEnding("out", "_mask.nii.gz"), "--out", path("out")}).status, 2);
    EXPECT_EQ(readText(path("out/analysis.json")), before);

    ASSERT_EQ(cli({"analyze", run, "--contrast", "new=tap", "--out", path("out")}).status, 0);
    EXPECT_EQ(std::distance(fs::directory_iterator(path("out")), {}),
              std::ssize(readManifest(path("out/analysis.json")).outputs) + 3);
    EXPECT_EQ(readText(notes), "mine");
    EXPECT_EQ(readText(path("out/earlier/1/analysis.json.old")), before);
    EXPECT_TRUE(fs::exists(path("out/earlier/1/sub-01_task-a_contrast-old_stat-z_statmap.nii.gz.old")));
    EXPECT_EQ(cli({"analyze", run, "--contrast", "new=tap", "--out", path("out")}).errors, "");
    const std::string edited = write("out/sub-01_task-a_contrast-new_clusters.tsv", "annotated");
    fs::last_write_time(edited, fs::last_write_time(edited) - std::chrono::hours(1));
    EXPECT_TRUE(mentions(cli({"analyze", run, "--contrast", "new=tap", "--out", path("out")}).errors, "earlier/2"));
    EXPECT_EQ(readText(path("out/earlier/2") / Path(edited).filename() += ".old"), "annotated");
    write("theirs/sub-01_task-a_desc-confounds_timeseries.tsv", "theirs");
    EXPECT_TRUE(mentions(cli({"analyze", run, "--out", path("theirs")}).errors, "would be overwritten"));
}

TEST_F(Workspace, AStudyIsRedoneWhenItGainsARunOrASidecar) {
    writeRun("raw/sub-01/func/sub-01_task-a_run-1");
    const std::vector<std::string> command{"bids", path("raw"), path("out"), "participant", "--space", "native"};
    const auto saved = [&] {
        EXPECT_EQ(cli(command).status, 0);
        return readManifest(path("out/sub-01/task-a/analysis.json"));
    };
    const std::size_t files = saved().inputs.size();
    write("raw/task-a_bold.json", R"({"StartTime": 0})");
    EXPECT_EQ(saved().inputs.size(), files + 1);
    writeRun("raw/sub-01/func/sub-01_task-a_run-2", Eigen::Matrix3d::Identity(), 2);
    EXPECT_EQ(saved().settings.inputs.size(), 2);
}

TEST_F(Workspace, TheZMapOfAnFTestKeepsItsOneTail) {
    ASSERT_EQ(cli({"analyze", writeRun(), "--f-contrast", "f=tap;look", "--threshold", "p:0.05", "--out", path("out")})
                  .status,
              0);
    ASSERT_EQ(cli({"threshold", fileEnding("out", "f_stat-z_statmap.nii.gz"), "--threshold", "p:0.05", "--out",
                   path("again")})
                  .status,
              0);
    EXPECT_EQ(readImage(fileEnding("again", "dseg.nii.gz")).values, readImage(fileEnding("out", "dseg.nii.gz")).values);
}

TEST_F(Workspace, ARealignedRunIsNotRealignedAgainAndBringsItsMotion) {
    ASSERT_EQ(cli({"realign", writeRun(), "--out", path("out")}).status, 0);
    const auto results =
        fresh(settingsOf({fileEnding("out", "realigned_bold.nii.gz")}, {{"events", path("sub-01_task-a_events.tsv")}}));
    EXPECT_FALSE(results->motion->applied());
    EXPECT_EQ(results->confounds[0].regressors.names.size(), 6);
    EXPECT_EQ(parseTable(readText(fileEnding("out", "_transforms.tsv"))).size(), 60);
}

TEST_F(Workspace, AReplayWarnsOfConfoundsThatHaveAppeared) {
    ASSERT_EQ(cli({"realign", writeRun(), "--out", path("run")}).status, 0);
    const Path table = fileEnding("run", "confounds_timeseries.tsv");
    fs::rename(table, path("aside"));
    ASSERT_EQ(cli({"analyze", fileEnding("run", "realigned_bold.nii.gz"), "--events", path("sub-01_task-a_events.tsv"),
                   "--out", path("out")})
                  .status,
              0);
    EXPECT_TRUE(readManifest(path("out/analysis.json")).changes().empty());
    fs::rename(path("aside"), table);
    EXPECT_TRUE(mentions(cli({"analyze", "--settings", path("out/analysis.json"), "--out", path("again")}).errors,
                         table.string() + " is new"));
    EXPECT_TRUE(readManifest(path("again/analysis.json")).changes().empty());
}

TEST_F(Workspace, TheReportKeepsUsersTextAsTextAndNativeDataUnlabelled) {
    ASSERT_EQ(cli({"analyze", writeRun(), "--contrast", "<script>=tap", "--report", "--out", path("out")}).status, 0);
    const std::string html = readText(path("out/report.html"));
    EXPECT_FALSE(mentions(html, "<script>"));
    EXPECT_TRUE(mentions(html, "<h2>&lt;script&gt;</h2>"));
    EXPECT_TRUE(mentions(html, "6 mm FWHM"));
    const Table clusters = parseTable(readText(fileEnding("out", "_clusters.tsv")));
    EXPECT_TRUE(clusters.missing(0, clusters.find("region")));
}

TEST_F(Workspace, ASimulatedStudyGoesThroughBothLevelsDespiteOneBadSubject) {
    ASSERT_EQ(
        cli({"simulate", "--subjects", "3", "--size", "48x48x36x50", "--uncompressed", "--out", path("raw")}).status,
        0);
    write("raw/sub-04/func/sub-04_task-demo_bold.nii", "broken");
    write("raw/sub-04/func/sub-04_task-demo_events.tsv", "");
    const std::vector<std::string> participants{"bids",       path("raw"),   path("out"),    "participant",
                                                "--contrast", "motor=motor", "--resolution", "4"};
    const Outcome first = cli(participants);
    EXPECT_EQ(first.status, 1);
    EXPECT_TRUE(mentions(first.errors, "sub-04_task-demo: failed"));
    const auto written = fs::last_write_time(path("out/sub-01/task-demo/report.html"));
    cli(participants);
    EXPECT_EQ(fs::last_write_time(path("out/sub-01/task-demo/report.html")), written);
    ASSERT_EQ(cli({"bids", path("raw"), path("out"), "group"}).status, 0);
    const Image effect = readImage(fileEnding("out/group", "mean_stat-effect_statmap.nii.gz"));
    EXPECT_TRUE(effect.geometry.space.isMni());
    EXPECT_EQ(Atlas::installed(unrecorded)->regionAt({peakOf(effect), effect.geometry.space}), "Left precentral gyrus");
}

TEST_F(Workspace, PermutationsRunInMniSpaceAndAHandMadeStartIsUsed) {
    const Settings settings =
        settingsOf({writeSimulation(simulate({{48, 48, 36}, 70, 2, true}), path("raw"), "01", false)},
                   {{"anat", path("raw/sub-01/anat/sub-01_T1w.nii")},
                    {"anat-start", "4,-3,2,3,0,0"},
                    {"space", "mni"},
                    {"resolution", "4"},
                    {"contrast", "motor"},
                    {"threshold", "perm-mass:0.05"},
                    {"permutations", "100"}});
    Executor executor(Budget{});
    const auto results = analyse(executor, {settings});
    const ThresholdedMap& map = results->maps[0];
    const TextTable clusters = shortClusterTable(map, 1);
    EXPECT_EQ(clusters.at(1).at(6), "0.01");
    EXPECT_EQ(clusters.at(1).at(7), "Left precentral gyrus");
    const Position peak = map.domain->positionOf(map.thresholded->clusters[0].peaks[0]);
    EXPECT_THROW(results->mask->domain.slotAt(peak), SpaceMismatch);
    EXPECT_GE(results->mask->domain.slotAt(map.toData(peak)), 0);
    EXPECT_THROW(map.atlas->regionAt(map.toData(peak)), SpaceMismatch);

    const auto upsideDown = analyse(executor, {with(settings, {{"anat-start", "0,0,0,120,0,0"}})});
    EXPECT_TRUE(mentions(upsideDown->part<Anatomy>()->failure(), "too poor"));
    EXPECT_FALSE(upsideDown->maps[0].isNormalised());
}

TEST(Registration, RecoversAHeadFromFarAwayAndFlagsAnImageThatIsNone) {
    const Simulation simulation = simulate({{56, 56, 40}, 2, 3, true});
    const auto mean = std::make_shared<const Image>(Image{simulation.run.geometry, simulation.run.scans.readRow(0)});
    Image t1 = simulation.t1.value_or(Image{});
    const Transform moved = rigidTransform({25, -20, 22}, {-14, 8, 10}, mean->geometry.centre());
    t1.geometry.toWorld = moved * t1.geometry.toWorld;
    const auto backend = chooseBackend({}).backend;
    const Coregistration options{.ignorePolarity = true};
    const Match found = coregister(*backend, *mean, brainMask(*mean), t1, options);
    EXPECT_EQ(found.flaw, Flaw::None);
    for (const Point& offset : {Point(50, 0, 0), Point(0, -60, 30)}) {
        EXPECT_LT(((found.transform.matrix() - moved.matrix()) * Point(mean->geometry.centre() + offset).homogeneous())
                      .norm(),
                  0.5);
    }
    std::ranges::shuffle(t1.values, std::mt19937(1));
    EXPECT_NE(coregister(*backend, *mean, brainMask(*mean), t1, options).flaw, Flaw::None);
    EXPECT_TRUE(
        mentions(formatItkTransform({}, {{}, {}, Transform(Eigen::Translation3d(1, 2, 3))}, {}), " 1 -1 -2 3\n"));
}

} // namespace
} // namespace boldscope
