#include "app/io/table.hpp"
#include "app/report/first_levels.hpp"
#include "app/report/manifest.hpp"
#include "app/study/labels.hpp"
#include "app/workflows/group.hpp"
#include "tests/app/workspace.hpp"

#include <fmt/format.h>

// These tests are of what makes up a subject and a group, and of what becomes of earlier results.
namespace boldscope {
namespace {

class Study : public Workspace {
protected:
    Settings groupOf(const std::vector<std::pair<const char*, int>>& folders, const Typed& options = {}) const {
        Settings settings = settingsOf({}, options, "group");
        for (const auto& [folder, subjects] : folders) {
            for (int subject = 1; subject <= subjects; ++subject)
                settings.inputs.push_back(
                    writeMap(fmt::format("{}/sub-{:02}.nii", folder, subject), settings.inputs.size()));
        }
        return settings;
    }

    std::string writePreprocessed(int subject) const {
        return writeRun(fmt::format("prep/sub-{0}/func/sub-{0}_task-a_space-MNI152Lin_desc-preproc", subject),
                        Eigen::Matrix3d::Identity(), subject);
    }
};

TEST_F(Study, RunsFindTheirEventsMasksAndPartnersHoweverTheyAreLaidOut) {
    write("prep/dataset_description.json",
          R"({"DatasetLinks": {"raw": "../elsewhere", "web": "https://example.org"}})");
    for (const char* direction : {"AP", "PA"}) {
        const std::string stem = fmt::format("sub-1/func/sub-1_task-a_dir-{}", direction);
        write("prep/" + stem + "_run-1_space-MNI152Lin_desc-preproc_bold.nii", "");
        write("prep/" + stem + "_run-1_space-MNI152Lin_desc-brain_mask.nii.gz", "");
        write("elsewhere/" + stem + "_run-01_events.tsv", "");
    }
    const auto units = findStudyUnits(path("prep"));
    ASSERT_EQ(units.size(), 1);
    EXPECT_EQ(units[0].masks.size(), 2);
    EXPECT_TRUE(units[0].events.at(1).ends_with("elsewhere/sub-1/func/sub-1_task-a_dir-PA_run-01_events.tsv"));
    std::filesystem::rename(path("elsewhere"), path("moved"));
    EXPECT_TRUE(mentions(refusal([&] { findStudyUnits(path("prep")); }), "--raw"));
    EXPECT_EQ(findStudyUnits(path("prep"), {.raw = path("moved")}).size(), 1);
}

TEST_F(Study, ALinkToAFileThatWasNeverFetchedIsAnError) {
    const std::string run = writeRun("scan");
    std::filesystem::create_symlink(path("annex/none"), path("scan_bold.json"));
    EXPECT_TRUE(mentions(refusal([&] { fresh(settingsOf({run})); }), "fetch it"));
}

TEST_F(Study, TwoGroupsFollowTheirFoldersAndAreNeverHalvedBlindly) {
    const auto results = fresh<GroupAnalysis>(groupOf({{"patients", 3}, {"controls", 7}}, {{"test", "two-sample"}}));
    EXPECT_EQ(results->designs->runs[0].matrix.colwise().sum(), Eigen::RowVector2d(3, 7));
    const Settings unlabelled = groupOf({{"all", 10}}, {{"test", "two-sample"}});
    EXPECT_TRUE(mentions(refusal([&] { fresh(unlabelled); }), "--split"));
    const std::string saved =
        R"({"format_version": 1, "command": "group", "inputs": ["all"], "settings": {"test": "two-sample", "mask": ""}})";
    EXPECT_EQ(parseManifest(saved, path("")).settings,
              with(settingsOf({path("all")}, {}, "group"),
                   {{"test", "two-sample"}, {"split", "5"}, {"first-levels", "trust"}}));
}

TEST_F(Study, PairsMustMatchByWhateverNamesThem) {
    const auto refusalOf = [&](const char* names) {
        Settings settings = settingsOf({}, {{"test", "paired"}}, "group");
        for (const std::string& name : splitList(names, " "))
            settings.inputs.push_back(writeMap(name + ".nii", settings.inputs.size()));
        return refusal([&] { fresh(settings); });
    };
    EXPECT_EQ(refusalOf("a/c1 b/c1 c/c1 a/c2 b/c2 c/c2"), "it was accepted");
    EXPECT_TRUE(mentions(refusalOf("a/c1 a/c2 b/c1 b/c2 c/c1 c/c2"), "would be paired"));
    EXPECT_TRUE(mentions(refusalOf("pre/P1 pre/P2 pre/P3 post/P1 post/P3 post/P4"), "would be paired"));
    EXPECT_TRUE(mentions(refusalOf("pre/P1 pre/P2 post/P1 post/P2 post/P3 post/P4"), "2 and 4"));
}

TEST_F(Study, CovariatesKeepTheirSubjectsAndTheirNumbers) {
    const auto designWith = [&](const std::string& table) {
        return fresh<GroupAnalysis>(groupOf({{"maps", 5}}, {{"covariates", write("c.tsv", table)}}))
            ->designs->runs[0]
            .matrix;
    };
    const Matrix expected = designWith("age\n20\n31\n25\n44\n38\n");
    EXPECT_EQ(designWith("age\n020Y\n031Y\n025Y\n044Y\n038Y\n"), expected);
    EXPECT_EQ(designWith("who\tage\nsub3\t25\nsub5\t38\nsub1\t20\nsub2\t31\nsub4\t44\n"), expected);
    EXPECT_EQ(designWith("age\tPID\n25\t3\n38\t5\n20\t1\n31\t2\n44\t4\n"), expected);
    EXPECT_TRUE(mentions(refusal([&] { designWith("age\n20Y\n31Y\n11M\n44Y\n38Y\n"); }), "nor likely categories"));
    EXPECT_TRUE(mentions(refusal([&] { designWith("age\trank\n25\t3\n38\t5\n20\t1\n31\t2\n44\t4\n"); }), "'rank'"));
}

TEST_F(Study, AMapThatShrinksTheMaskOrLiesFarOutIsNamedAndAirIsNotTested) {
    const Settings settings = groupOf({{"maps", 12}});
    EXPECT_EQ(checksOf(*fresh<Analysis>(settings)), "");
    const auto scale = [&](int map, Index first, Index count, float factor) {
        rewrite(settings.inputs[map],
                [=](const Volumes& one) { Eigen::ArrayXf::Map(one.scans.data + first, count) *= factor; });
    };
    for (int map = 0; map < 12; ++map) scale(map, 0, 100, 1e-9F);
    scale(4, 600, 400, 0);
    scale(7, 0, 1000, 6);
    const auto results = fresh<Analysis>(settings);
    EXPECT_EQ(results->mask->domain.size(), 500);
    EXPECT_TRUE(mentions(checksOf(*results), "so nobody is tested there (sub-05.nii)\nOutlying subject"));
    EXPECT_TRUE(checksOf(*results).ends_with("as most do (sub-08.nii)\n"));
}

TEST_F(Study, OnlyCurrentAndLikeFirstLevelsEnterAGroup) {
    for (int subject = 1; subject <= 4; ++subject) writePreprocessed(subject);
    const auto participants = [&](std::vector<std::string> options) {
        options.insert(options.begin(), {"bids", path("prep"), path("out"), "participant"});
        return cli(options).status;
    };
    Facts facts;
    const auto subjects = [&] { return soundGroupUnits(path("prep"), path("out"), {}, facts)[0].maps.size(); };
    ASSERT_EQ(participants({}), 0);
    EXPECT_EQ(subjects(), 4);
    EXPECT_EQ(participants({"--participant-label", "2", "--contrast", "c=nosuch"}), 1);
    EXPECT_TRUE(mentions(refusal(subjects), "sub-2/task-a_space-MNI152Lin: its latest attempt failed"));
    EXPECT_EQ(participants({"--participant-label", "2", "--high-pass", "60"}), 0);
    EXPECT_TRUE(mentions(refusal(subjects), "different --high-pass"));
    std::filesystem::remove_all(path("prep/sub-2"));
    EXPECT_EQ(subjects(), 3);
    EXPECT_TRUE(mentions(facts.at(0).value, "sub-2"));
    rewrite(writePreprocessed(3), [](const Volumes& run) { run.scans.data[0] += 1; });
    EXPECT_TRUE(mentions(refusal(subjects), "desc-preproc_bold.nii has changed"));
}

TEST_F(Study, AGroupOfLooseMapsIsCheckedToo) {
    Settings settings = settingsOf({}, {}, "group");
    for (const int subject : {1, 2, 3, 4}) {
        const std::string folder = fmt::format("out{}", subject);
        ASSERT_EQ(cli({"analyze", writeRun(folder + "run", Eigen::Matrix3d::Identity(), subject), "--realign", "off",
                       "--fwhm", subject > 2 ? "9" : "4", "--out", path(folder)})
                      .status,
                  0);
        settings.inputs.push_back(fileEnding(folder, "tap_stat-effect_statmap.nii.gz"));
    }
    const auto refusalWith = [&](const Typed& options) { return refusal([&] { fresh(with(settings, options)); }); };
    EXPECT_TRUE(mentions(refusalWith({}), "different --fwhm"));
    EXPECT_EQ(refusalWith({{"first-levels", "trust"}}), "it was accepted");
    EXPECT_EQ(refusalWith({{"test", "paired"}}), "it was accepted");
    write("out2run_events.tsv", "onset,duration\n9,20\n");
    EXPECT_TRUE(mentions(refusalWith({{"test", "paired"}}), "out2run_events.tsv has changed"));
}

TEST_F(Study, AirIsToldFromTheBrainByItsSpreadEitherWay) {
    for (const float air : {0.1F, 10.F}) {
        const Settings settings = groupOf({{"maps", 24}});
        const Geometry grid = readHeader(settings.inputs[0]).geometry;
        const Domain outside =
            Domain::where(grid, [&](int voxel) { return (grid.worldOf(voxel) - grid.centre()).norm() > 12; });
        for (const std::string& map : settings.inputs) {
            rewrite(map, [&](const Volumes& one) {
                for (const int voxel : outside.voxels) one.scans.data[voxel] *= air;
            });
        }
        EXPECT_NEAR(fresh<Analysis>(settings)->mask->domain.size(), 1000 - outside.size(), 10) << air;
    }
}

TEST_F(Study, ResultsOfOtherInputsWithTheSameNameAreKept) {
    ASSERT_EQ(cli({"analyze", writeRun("a/scan"), "--out", path("out")}).status, 0);
    const std::string first = readText(path("out/scan_contrast-tap_clusters.tsv"));
    EXPECT_TRUE(
        mentions(cli({"analyze", writeRun("b/scan", Eigen::Matrix3d::Identity(), 2), "--out", path("out")}).errors,
                 "other inputs"));
    EXPECT_EQ(readText(path("out/earlier/1/scan_contrast-tap_clusters.tsv.old")), first);
}

TEST_F(Study, AKillDuringTheRenamesDoesNotLockTheFolder) {
    const std::vector<std::string> command{"analyze", writeRun(), "--out", path("out")};
    ASSERT_EQ(cli(command).status, 0);
    std::filesystem::create_directory(path("out/.unfinished"));
    std::filesystem::rename(path("out/analysis.json"), path("out/.unfinished/analysis.json.part"));
    EXPECT_EQ(cli(command).status, 0);
    EXPECT_TRUE(readManifest(path("out/analysis.json")).changes().empty());
}

TEST(ShortNames, KeepOnlyTheFoldersThatTellFilesApart) {
    const std::vector<Path> files{"/home/ada/a/con.nii", "/data/b/con.nii", "/home/ada/mask.nii"};
    EXPECT_EQ(shortNameOf(files[0], files), "a/con.nii");
    EXPECT_EQ(shortNameOf(files[2], files), "mask.nii");
    EXPECT_EQ(shortNameOf("/home/ada/scans/", files), "scans");
}

TEST_F(Study, OutputsCarryNoFoldersAndNoPersonalFields) {
    const std::string run = writeRun("Smith/scan");
    write("Smith/scan_bold.json", R"({"RepetitionTime": 2, "PatientName": "Smith", "Comment": {"by": "Smith"}})");
    ASSERT_EQ(cli({"realign", run, "--out", path("realigned")}).status, 0);
    EXPECT_EQ(readText(fileEnding("realigned", "_bold.json")), "{\n \"RepetitionTime\": 2\n}");
    ASSERT_EQ(cli({"analyze", run, "--events", path("Smith/scan_events.tsv"), "--report", "--out", path("out")}).status,
              0);
    EXPECT_FALSE(mentions(readText(path("out/report.html")), "/Smith/"));
    EXPECT_TRUE(mentions(readText(path("out/report.html")), "analyze scan_bold.nii --events scan_events.tsv"));
}

} // namespace
} // namespace boldscope
