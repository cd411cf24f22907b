#include "app/io/confounds.hpp"
#include "app/io/contrast_parser.hpp"
#include "app/io/design_file.hpp"
#include "app/io/event_slips.hpp"
#include "app/io/events.hpp"
#include "app/study/labels.hpp"
#include "tests/app/workspace.hpp"

namespace boldscope {
namespace {

TEST_F(Workspace, EventsReadAlikeHoweverTheyWereSaved) {
    const std::vector<Event> expected{{"left hand", -1.5, 2}, {"é", 10.25, 0}};
    for (const char* text :
         {"onset\tduration\ttrial_type\n-1.5\t2\tleft hand\n10.25\t0\té\n",
          "\xEF\xBB\xBFOnset,Duration,Trial Type\r\n\"-1.5\",2,\"left hand\"\r\n\r\n10.25, n/a ,é\r\n,,\r\n",
          "Session 1, motor;;\nonset;duration;trial_type\n-1,5;2;left hand\n10,25;0;é",
          "Run,1\ntrial_type,onset,duration,note\nleft hand,-1.5,2\nn/a,3,1,x\né,10.25,0,\"a, b\"\n",
          "\"onset\" \"duration\" \"trial_type\"\n\"1\" -1.5 2 \"left hand\"\n\"2\" 10.25 0 \"e\u0301\"\n",
          "onset  duration trial_type\r-1.5 2   \"left hand\"\r10.25 0 é\r"}) {
        EXPECT_EQ(parseEvents(readText(write("events.txt", text)), "task").events, expected) << text;
    }
    EXPECT_EQ(parseEvents("0 10 1\n30.5 10 2\n0 0 0\n", "faces").events,
              (std::vector<Event>{{"faces", 0, 10, 1}, {"faces", 30.5, 10, 2}}));
    EXPECT_EQ(parseEvents(formatEvents(expected), "").events, expected);
}

TEST_F(Workspace, AmbiguousOrMisplacedEventsAreRefusedWithTheCause) {
    const auto refusalOf = [](const std::string& rows) {
        return refusal([&] { checkEvents(parseEvents("onset\tduration\ttrial_type\n" + rows, "").events, 100); });
    };
    EXPECT_TRUE(mentions(refusalOf("1\t1\ta\nsoon\t1\ta\n"), "line 3: onset is 'soon'"));
    EXPECT_TRUE(mentions(refusalOf("1,500\t0.5\ta\n"), "1,500"));
    EXPECT_TRUE(mentions(refusalOf("12000\t1\ta\n24000\t1\ta\n"), "milliseconds"));
    EXPECT_TRUE(mentions(refusalOf("10\t22500\ta\n"), "milliseconds"));
    EXPECT_TRUE(mentions(refusalOf("120\t1\ta\n140\t1\ta\n"), "another run"));
    EXPECT_TRUE(mentions(refusalOf("1\t1\tFace\n9\t1\tface\n"), "case"));
}

TEST(Events, StrayQuotesRepeatedRowsAndStatedUnitsGiveTheRightEvents) {
    const std::vector<Event> expected{{"a", 6, 3}, {"b", 30, 0}, {"a", 60, 3}};
    for (const char* text :
         {"onset\tduration\ttrial_type\tword\n6\t3\ta\t\"Hello\n30\t0\tb\tbig\n60\t3\ta\tworld\n",
          "onset\tduration\ttrial_type\tword\n6\t3\ta\t\"Hello\n30\t0\tb\tbig\n60\t3\ta\tworld\"\n",
          "onset,duration,trial_type,note\n6,3,a,\"two,\nlines\"\n30,-0.003,b\n60,3,a\n",
          "onset,duration,trial_type\n6,3,a\n30,0,b\n60,3,a\n6,3,a\n30,0,b\n60,3,a\n",
          "onset,duration,trial_type\n(min),(ms),-\n0.1,3000,a\n0.5,0,b\n1,3000,a\n",
          "Onset (ms),duration_s,trial_type\n6000,3,a\n30000,0,b\n60000,3,a\n", "6 3 a\n30 0 b\n60 3 a\n"}) {
        EXPECT_EQ(parseEvents(text, "task").events, expected) << text;
    }
    EXPECT_EQ(
        parseEvents("onset,duration,trial_type,kind\n6,3,x,a\n30,0,x,b\n60,3,x,a\n", "", {.condition = "Kind"}).events,
        expected);
}

TEST_F(Workspace, TimingFilesThatMeanSomethingElseAreRefusedWithTheCause) {
    const std::string run = writeRun();
    for (const auto& [text, cause] : {std::pair("onset,duration\n0.1,0.2\n0.6,0.2\n1.2,0.2\n", "minutes"),
                                      {"onset,duration\n5,200\n12,200\n19,200\n26,200\n", "milliseconds"},
                                      {"onset,duration\n5,15\n25,35\n45,55\n65,75\n85,95\n", "events end"},
                                      {"5 10 1\n35 10 2\n65 10 1\n", "numbers of conditions"},
                                      {"15 1 16\n55 2 16\n95 1 16\n", "durations"},
                                      {"onset,duration\n(TR),(TR)\n5,8\n25,8\n", "in 'tr'"},
                                      {"onset,duration\n5,6\n20,6\n35,6\n50,6\n", "look like scans"},
                                      {"5 35 65\n", "AFNI"},
                                      {"5:10 35:10\n*\n", "AFNI"},
                                      {"5 35 65 95\n8 38\n9 49\n", "AFNI"},
                                      {"onset\tduration\n95\t1\n980\t1\n1,020\t1\n", "thousands"}}) {
        EXPECT_TRUE(mentions(refusal([&] { fresh(settingsOf({run}, {{"events", write("e.txt", text)}})); }), cause))
            << text;
    }
}

TEST_F(Workspace, OversizedTablesAndDeepJsonAreRefused) {
    EXPECT_TRUE(mentions(refusal([] { parseTable(std::string(64'000'001, ',')); }), "64 million"));
    write("a_bold.json", R"({"x":)" + std::string(100'000, '[') + std::string(100'000, ']') + "}");
    EXPECT_TRUE(mentions(refusal([&] { readSidecar(unrecorded, path("a_bold.nii")); }), "nested"));
}

TEST_F(Workspace, AnatomicalComponentsFollowTheirSidecar) {
    const std::string table = write("c.tsv", "a_comp_cor_00\ta_comp_cor_01\ta_comp_cor_02\n1\t2\t3\n");
    write(
        "c.json",
        R"({"a_comp_cor_00": {"Mask": "CSF"}, "a_comp_cor_01": {"Mask": "WM"}, "a_comp_cor_02": {"Mask": "combined"}})");
    EXPECT_EQ(Confounds(unrecorded, table, {}, 1).select("acompcor"), std::vector<std::string>{"a_comp_cor_02"});
}

TEST(Events, ModulatorsAreCentredWithinEachCondition) {
    const auto table =
        parseEvents("onset,duration,trial_type,rt\n1,0,a,1\n2,0,a,3\n3,0,a,n/a\n4,0,b,7\n", "", {.modulators = {"rt"}});
    EXPECT_EQ(table.modulated, (std::vector<Event>{{"a_x_rt", 1, 0, -1}, {"a_x_rt", 2, 0, 1}}));
}

TEST_F(Workspace, CompanionsAreInheritedOnlyWhereTheirEntitiesMatch) {
    write("study/task-a_bold.json", R"({"RepetitionTime": 3, "StartTime": 1})");
    write("study/task-b_events.tsv", "");
    const std::string events = write("study/task-a_events.tsv", "");
    write("study/sub-1/func/sub-1_task-a_run-2_events.tsv", "");
    write("study/sub-1/func/sub-1_task-a_bold.json", R"({"RepetitionTime": 2})");
    const Path run = path("study/sub-1/func/sub-1_task-a_run-1_bold.nii.gz");
    EXPECT_EQ(inheritedFiles(unrecorded, run, "events.tsv"), std::vector<Path>{events});
    EXPECT_EQ(readSidecar(unrecorded, run).repetitionTime, 2);
    EXPECT_EQ(readSidecar(unrecorded, run).startTime, 1);
}

TEST_F(Workspace, ConfoundsComeByNamePatternOrPresetInEveryFormat) {
    const Confounds table(unrecorded,
                          write("c.tsv", "csf\tcsf_derivative1\ta_comp_cor_00\ta_comp_cor_01\tframewise_"
                                         "displacement\n1\tn/a\t4\tn/a\tn/a\n3\t2\t5\t1\t0.5\n"),
                          {}, 2);
    EXPECT_EQ(table.select("CSF, a_comp*"), (std::vector<std::string>{"csf", "a_comp_cor_00", "a_comp_cor_01"}));
    EXPECT_EQ(table.column("csf_derivative1_power2"), Eigen::Vector2d(0, 4));
    EXPECT_TRUE(mentions(refusal([&] { table.column("a_comp_cor_01"); }), "line 2"));
    EXPECT_TRUE(mentions(refusal([&] { table.select("motion"); }), "trans_x"));
    const std::string numbers = "  0 0 0 0 0 0\n  0.01 0 0 0.2 0 0\n";
    EXPECT_NEAR(Confounds(unrecorded, write("mc.par", numbers), {}, 2).displacement().value_or(Vector::Zero(2))[1], 0.7,
                1e-12);
    EXPECT_EQ(Confounds(unrecorded, write("rp_a.txt", numbers), {}, 2).column("trans_x")[1], 0.01);
    EXPECT_EQ(Confounds(unrecorded, path("rp_a.txt"), {}, 2).select("motion24").size(), 24);
    EXPECT_EQ(Confounds(unrecorded, write("other.txt", numbers), Matrix::Zero(2, 6), 2).select("").size(), 12);
    EXPECT_TRUE(
        mentions(refusal([&] { Confounds(unrecorded, path("mc.par"), {}, 3).motion(); }), "2 rows for a run of 3"));
}

TEST_F(Workspace, FeatsDesignComesWithItsContrastsAndCutoff) {
    write("design.con", "/ContrastName1\t\"a > b\"\n/NumWaves\t2\n\n/Matrix\n1.0e+00 -1.0e+00 \n");
    write("design.fsf", "set fmri(temphp_yn) 1\nset fmri(paradigm_hp) 90\n");
    const DesignFile file = readDesignFile(
        unrecorded, write("design.mat", "/NumWaves\t2\n/NumPoints\t3\n\n/Matrix\n1\t0\t\n-1\t2\t\n0\t-2\t\n"));
    EXPECT_EQ(file.design.matrix, (Matrix{{1, 0}, {-1, 2}, {0, -2}}));
    EXPECT_EQ(file.contrasts[0].name, "a > b");
    EXPECT_EQ(file.contrasts[0].rows, Eigen::RowVector2d(1, -1));
    EXPECT_EQ(file.featCutoffSeconds, 90);
}

TEST_F(Workspace, FeatsFTestsAndBlocksAreReadBesideItsDesign) {
    const std::string design = write("design.mat", "/Matrix\n1 0 1\n0 1 2\n0 1 4\n");
    write("design.con", "/Matrix\n1 0 0\n0 0 1\n1 -1 0\n");
    write("design.fts", "/NumWaves 3\r\n/NumContrasts 1\r\n\r\n/Matrix\r\n1 0 1\r\n");
    write("design.grp", "/NumWaves\t1\n/NumPoints\t3\n\n/Matrix\n1\n2\n2\n");
    const Contrast joined = readDesignFile(unrecorded, design).contrasts.at(3);
    EXPECT_TRUE(joined.isF);
    EXPECT_EQ(joined.rows, (Matrix{{1, 0}, {1, -1}}));
    EXPECT_EQ(readBlocksBeside(unrecorded, design, 3), (std::vector{1.0, 2.0, 2.0}));
    EXPECT_TRUE(mentions(refusal([&] { readBlocksBeside(unrecorded, design, 4); }), "design.grp: has 3 rows"));
    write("design.fts", "/Matrix\n1 1\n");
    EXPECT_TRUE(mentions(refusal([&] { readDesignFile(unrecorded, design); }), "2 marks per F test for 3 contrasts"));
}

TEST_F(Workspace, ContrastsTakeAnyNamesAndRefuseWhatIsUnclear) {
    const std::vector<std::string> names{"left hand", "2-back", "顔", "1", "go", "no", "no-go"};
    const auto weightsOf = [&](const std::string& text) {
        const Contrast contrast = parseContrast(text, names, false);
        std::map<std::string, double> weights;
        for (Index i = 0; i < contrast.rows.cols(); ++i) weights[contrast.columns[i]] = contrast.rows(0, i);
        return weights;
    };
    using Weights = std::map<std::string, double>;
    EXPECT_EQ(weightsOf("c = (Left Hand + 顔)/2 - 2-back"), (Weights{{"left hand", 0.5}, {"顔", 0.5}, {"2-back", -1}}));
    EXPECT_EQ(weightsOf("-2*1+go*3"), (Weights{{"1", -2}, {"go", 3}}));
    EXPECT_EQ(weightsOf(R"(c="no-go"-go)"), (Weights{{"no-go", 1}, {"go", -1}}));
    EXPECT_EQ(parseContrast("f=go;no;", names, true).rows.rows(), 2);
    for (const auto& [text, cause] : {std::pair("c=no-go", "quotes"),
                                      {"c=nosuch", "'nosuch' is not in"},
                                      {"c=go*no", "numbers"},
                                      {"c=go+2", "name"},
                                      {"c=(go", "bracket"},
                                      {"c=go;no", "--f-contrast"}}) {
        EXPECT_TRUE(mentions(refusal([&, text = text] { weightsOf(text); }), cause));
    }
    EXPECT_EQ(fileLabels({"../a b", "../A/b", "顔"}), (std::vector<std::string>{"___a_b", "___A_b_2", "顔"}));
}

TEST(Tables, AHeaderOrATitleMayHoldNumbers) {
    EXPECT_EQ(parseTable("1\t2\tconstant\n0\t0.5\t1\n1\t0\t1\n").header,
              (std::vector<std::string>{"1", "2", "constant"}));
    EXPECT_EQ(parseEvents("Subject,3,\nonset,duration\n1,2\n5,2\n", "a").events.size(), 2);
    EXPECT_EQ(parseEvents("trial_type,onset,duration\n#1,1,2\n", "").events[0].condition, "#1");
}

TEST(Tables, UsersTextStaysText) {
    EXPECT_EQ(formatTable({{"=cmd()", "-1.5", "a\t\"b\""}}), "'=cmd()\t-1.5\t\"a\t\"\"b\"\"\"\n");
}

TEST(Labels, FindEachMapsRowHoweverItsSubjectIsNamed) {
    using Rows = std::vector<Index>;
    EXPECT_EQ(identify({"/run1/sub-02/con_0001.nii", "/run1/sub-01/con_0001.nii"}, {"sub-01", "2"}), (Rows{1, 0}));
    EXPECT_EQ(identify({"con_1.nii", "con_10.nii", "con_2.nii"}, {"sub-01", "sub-02", "sub-10"}), (Rows{0, 2, 1}));
    EXPECT_EQ(identify({"2/con_0001.nii", "1/con_0001.nii"}, {"1", "2", "3"}), (Rows{1, 0}));
    EXPECT_EQ(identify({"ctl_01.nii.gz", "PAT01.nii.gz"}, {"pat_01", "ctl-1", ""}), (Rows{1, 0}));
    EXPECT_EQ(identify({"a_1_2.nii", "a_3_4.nii", "a_5_5.nii"}, {"1", "2", "3"}), (Rows{-1, 2, -1}));
    EXPECT_EQ(identify({"sub-1.nii", "sub-2.nii"}, {"1", "01", "2"}), (Rows{-1, 2}));
    EXPECT_EQ(withoutLabels("subtract_running_Run_2_sub07"), "subtract_running");
}

} // namespace
} // namespace boldscope
