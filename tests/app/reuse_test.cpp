#include "app/io/table.hpp"
#include "app/report/export.hpp"
#include "app/report/manifest.hpp"
#include "compute/core/error.hpp"
#include "tests/app/workspace.hpp"

#include <fmt/format.h>
#include <random>
#include <set>

// Whatever an executor has seen before, its result must equal that of one which has seen nothing.
namespace boldscope {
namespace {

std::set<std::string> labelsThatRan(const Analysis& analysis) {
    std::set<std::string> labels;
    for (const Timing& timing : analysis.provenance.timings) {
        if (timing.activity == Activity::Step) labels.insert(timing.step);
    }
    return labels;
}

/// An analysis, or else the message with which it was refused.
struct Attempt {
    Shared<Analysis> analysis;
    std::string refusal;

    Attempt(Executor& executor, const Settings& settings) {
        try {
            analysis = analyse(executor, {settings});
        } catch (const InputError& error) {
            refusal = error.what();
        }
    }
};

std::map<Path, std::uint32_t> checksumsOf(const Analysis& analysis) {
    std::map<Path, std::uint32_t> checksums;
    for (const FileRecord& file : analysis.provenance.sources->files()) checksums[file.path] = file.checksum;
    return checksums;
}

/// Has a small data set, in which each setting and each file has an effect somewhere.
class Reuse : public Workspace {
protected:
    /// A new value for a parameter, with settings in which it changes the result, and the steps that it must run again.
    struct Change {
        std::string parameter;
        std::string value;
        Settings from;
        std::string labels;
    };

    Reuse() {
        for (const auto& [name, write] : files_) write(0);
    }

    /// Returns a head with structure at all scales, which registers to itself at any size.
    static Image head(double size, int variant) {
        Image image{{{30, 34, 28}}};
        image.geometry.toWorld = Eigen::Scaling(5.0) * Transform(Eigen::Translation3d(-image.geometry.centre()));
        for (Index voxel = 0; voxel < image.geometry.shape.voxels(); ++voxel) {
            const Point at = (image.geometry.worldOf(voxel) + Point(variant, 0, 0)) / size;
            const double inside = 1 / (1 + std::exp((at.cwiseQuotient(Point(1, 1.15, 0.9)).norm() - 58) / 2));
            const double texture = 1000 + 250 * std::sin(0.17 * at.x() + 1) * std::cos(0.13 * at.y()) +
                                   200 * std::sin(0.19 * at.z() + 0.002 * at.x() * at.y());
            image.values.push_back(inside < 0.02 ? 0 : static_cast<float>(inside * texture));
        }
        return image;
    }

    void writeImage(const std::string& name, const Image& image) const {
        write(name, encodeNifti(NiftiHeader::of(image.geometry), image.values, {}));
    }

    void writeHeadRun() const {
        const Image still = head(1, 0);
        const auto scans = hostBuffer(30, std::ssize(still.values));
        std::mt19937 random(1);
        for (Index scan = 0; scan < scans.rows; ++scan) {
            std::ranges::transform(still.values, scans.row(scan),
                                   [&](float value) { return value + static_cast<float>(20 + random() % 20); });
        }
        NiftiHeader header = NiftiHeader::of(still.geometry);
        header.trSeconds = 2;
        write("head_bold.nii", encodeNifti(header, scans, {}));
        write("head_events.tsv", "onset,duration\n8,10\n35,10\n");
    }

    /// Writes an image on the run's grid whose sform is shifted against its qform.
    void writeVolume(const std::string& name, const std::function<float(Index)>& valueOf) const {
        NiftiHeader header = readHeader(run_);
        header.geometry.toWorld.translation().x() += 4;
        std::vector<float> values(header.geometry.shape.voxels());
        for (Index voxel = 0; voxel < std::ssize(values); ++voxel) values[voxel] = valueOf(voxel);
        write(name, encodeNifti(header, values, {}));
    }

    void writeTable(const std::string& name, const std::vector<std::string>& header, int variant) const {
        write(name, formatTable(header, Matrix::NullaryExpr(60, 2, [=](Index row, Index column) {
                                    return std::abs(std::sin(row * (column + 1) + variant));
                                })));
    }

    /// Writes a file for variants 1 and 2, and removes it for variant 0.
    void writeOptional(const std::string& name, int variant, const std::string& bytes) const {
        if (variant > 0) write(name, bytes);
        else std::filesystem::remove(path(name));
    }

    /// Each of these writes one of three variants of a file. Variants mostly have the same size.
    std::map<std::string, std::function<void(int)>> makeFiles() {
        const auto events = [](int variant) {
            return fmt::format(
                "onset\tduration\ttrial_type\trt\n{}\t12\ttap\t1\n38\t12\ttap\t2\n70\t12\ttap\t4\n20\t9\tlook\t1\n",
                6 + variant);
        };
        return {{"a run",
                 [=, this](int variant) {
                     writeRun("sub-01_task-a", Eigen::Matrix3d::Identity(), variant + 1);
                     write("sub-01_task-a_events.tsv", events(0));
                     std::filesystem::copy_file(run_, path("sub-01_task-a_desc-preproc_bold.nii"),
                                                std::filesystem::copy_options::overwrite_existing);
                     if (variant == 0) writeHeadRun();
                 }},
                {"events", [=, this](int variant) { write("sub-01_task-a_events.tsv", events(variant)); }},
                {"given events", [=, this](int variant) { write("given.tsv", events(variant + 1)); }},
                {"sidecar",
                 [this](int variant) {
                     write("sub-01_task-a_bold.json",
                           fmt::format(R"({{"SliceTiming": [0,1,0,1,0,1,0,{0},0,{0},0,1,0,1]}})", (variant + 1) % 3));
                 }},
                {"inherited sidecar",
                 [this](int variant) {
                     writeOptional("task-a_bold.json", variant, fmt::format(R"({{"StartTime": 0.{}}})", variant));
                 }},
                {"found confounds",
                 [this](int variant) {
                     writeTable("sub-01_task-a_desc-confounds_timeseries.tsv", {"u", "v"}, variant);
                     if (variant == 0) std::filesystem::remove(path("sub-01_task-a_desc-confounds_timeseries.tsv"));
                 }},
                {"table", [this](int variant) { writeTable("table.tsv", {"u", "framewise_displacement"}, variant); }},
                {"volume",
                 [this](int variant) {
                     writeVolume("volume.nii", [=](Index voxel) {
                         return (voxel + variant) % 5 == 0 ? 0 : 4 * std::sin(0.01F * voxel);
                     });
                 }},
                {"t1", [this](int variant) { writeImage("t1.nii", head(1, 2 + variant)); }},
                {"lesion",
                 [this](int variant) {
                     const Geometry grid = head(1, 0).geometry;
                     const auto isHurt = [&](int voxel) {
                         return (grid.worldOf(voxel) - Point(25, 0, 0)).norm() < 12 + 8 * variant;
                     };
                     writeImage("lesion.nii", Domain::where(grid, isHurt).filled());
                 }},
                {"template",
                 [this](int variant) {
                     writeImage("template.nii", head(1.08, variant));
                     writeImage("larger.nii", head(1.12, variant));
                 }},
                {"atlas",
                 [this](int variant) {
                     Image atlas = head(2, 0);
                     std::ranges::fill(atlas.values, 1 + variant);
                     writeImage("atlas.nii", atlas);
                 }},
                {"atlas names", [this](int variant) {
                     writeOptional("atlas.txt", variant, fmt::format("1 A{0}\n2 B{0}\n3 C{0}\n", variant));
                 }}};
    }

    Settings plain() const { return settingsOf({run_}, {{"backend", "cpu"}, {"threshold", "p:0.05"}}); }
    Settings preprocessed() const {
        Settings settings = plain();
        settings.inputs = {path("sub-01_task-a_desc-preproc_bold.nii")};
        return settings;
    }
    Settings normalised() const {
        return settingsOf({path("head_bold.nii")}, {{"backend", "cpu"},
                                                    {"realign", "off"},
                                                    {"threshold", "p:0.01"},
                                                    {"anat", path("t1.nii")},
                                                    {"anat-start", "1,0,0,0,0,0"},
                                                    {"space", "mni"},
                                                    {"template", path("template.nii")},
                                                    {"resolution", "6"},
                                                    {"atlas", path("atlas.nii")}});
    }

    std::vector<Change> changes() const {
        const std::string volume = path("volume.nii");
        const std::string table = path("table.tsv");
        const Settings base = plain();
        const Settings permuted =
            with(base, {{"permutations", "20"}, {"threshold", "perm-mass:0.1"}, {"cluster-p", "0.05"}});
        const Settings searching = settingsOf({run_}, {{"backend", "cpu"}}, "transients");
        const Settings group = settingsOf({run_}, {{"backend", "cpu"}}, "group");
        const std::string flags = formatTable({"non_steady_state_outlier00"}, Vector::Unit(60, 7));
        const Settings flagged = with(
            base, {{"confounds", write("flags.tsv", flags)}, {"confound-columns", "motion"}, {"slice-timing", "off"}});
        std::string members = "family\n";
        for (int row = 0; row < 60; ++row) members += fmt::format("{}\n", row / 12);
        const Settings families = with(group, {{"covariates", write("families.tsv", members)},
                                               {"covariate-columns", "none"},
                                               {"permutations", "20"},
                                               {"threshold", "perm-voxel:0.1"}});
        const Settings map = settingsOf(
            {volume},
            {{"backend", "cpu"}, {"stat", "t"}, {"dof", "9"}, {"smoothness", "30"}, {"threshold", "rft:0.05"}},
            "threshold");
        const std::string refit = "design model fit contrast threshold";
        const std::string resample = "scans resample mask smooth " + refit;
        const std::string registers = "register threshold";
        return {
            {"tr", "2.1", base, resample},
            {"mask", volume, base, "mask smooth fit contrast threshold"},
            {"orientation", "qform", with(base, {{"mask", volume}}), "load realign " + resample},
            {"input-space", "mni", base, "load realign " + resample},
            {"bad-scans", "keep", flagged, "scans mask smooth " + refit},
            {"slice-order", "descending", base, resample},
            {"condition-column", "rt", with(base, {{"contrast", "c=constant"}}), refit},
            {"stat", "z", map, "contrast threshold"},
            {"dof", "30", map, "contrast threshold"},
            {"smoothness", "60", map, "smoothness threshold"},
            {"drop", "2", base, resample},
            {"realign", "off", base, "realign " + resample},
            {"reference", "3", base, "realign " + resample},
            {"slice-timing", "off", base, resample},
            {"reference-time", "0", base, resample},
            {"fwhm", "8", base, "smooth fit contrast threshold"},
            {"anat", path("template.nii"), normalised(), "normalise " + registers},
            {"anat-start", "0,3,0,0,0,2", normalised(), registers},
            {"space", "native", normalised(), "threshold"},
            {"template", path("larger.nii"), normalised(), "normalise " + registers},
            {"lesion", path("lesion.nii"), normalised(), "normalise " + registers},
            {"resolution", "5", normalised(), registers},
            {"atlas", "", normalised(), "threshold"},
            {"events", path("given.tsv"), base, refit},
            {"event-table", "onset,duration\n9,20\n", base, refit},
            {"design", table, base, "scans " + refit},
            {"hrf", "glover", base, refit},
            {"hrf-delay", "1", base, refit},
            {"fir-bins", "3", with(base, {{"hrf", "fir"}}), refit},
            {"modulator", "rt", base, refit},
            {"high-pass", "64", base, refit},
            {"confounds", table, preprocessed(), "scans " + refit},
            {"confound-columns", "none", base, "scans " + refit},
            {"censor-fd", "0.99", with(base, {{"confounds", table}}), resample},
            {"noise", "ar1", base, "fit contrast threshold"},
            {"test", "paired", group, "smooth " + refit},
            {"split", "20", with(group, {{"test", "two-sample"}, {"split", "30"}}), refit},
            {"covariates", table, group, refit},
            {"covariate-columns", "u", with(group, {{"covariates", table}}), refit},
            {"blocks", "family", families, "design model permute threshold"},
            {"variances", "equal", with(group, {{"test", "two-sample"}, {"split", "20"}}), "model contrast threshold"},
            {"contrast", "d=tap-look", base, "model contrast threshold"},
            {"f-contrast", "f=tap;look", base, "model contrast threshold"},
            {"threshold", "perm-mass:0.2", permuted, "threshold"},
            {"sided", "positive", permuted, "permute threshold"},
            {"connectivity", "6", with(base, {{"fwhm", "0"}}), "threshold"},
            {"min-voxels", "4", base, "threshold"},
            {"cluster-p", "0.01", permuted, "permute threshold"},
            {"permutations", "30", permuted, "permute threshold"},
            {"seed", "2", permuted, "permute threshold"},
            {"widths", "4", searching, "transients threshold"},
            {"transients-of", "residuals", searching, "transients threshold"}};
    }

    std::string run_ = path("sub-01_task-a_bold.nii");
    std::map<std::string, std::function<void(int)>> files_ = makeFiles();
};

TEST_F(Reuse, EveryParameterHasAnEffectRerunsOnlyItsStepsAndEqualsAFreshRun) {
    const auto all = changes();
    for (const Parameter& parameter : parameters()) {
        // These must have no effect beyond rounding, or beyond a refusal.
        if (parameter.section == Section::Compute || parameter.name == "first-levels") continue;
        SCOPED_TRACE(parameter.name);
        const auto change = std::ranges::find(all, parameter.name, &Change::parameter);
        ASSERT_NE(change, all.end());
        Executor executor(Budget::forThisMachine());
        const auto before = analyse(executor, {change->from});
        const Settings next = with(change->from, {{parameter.name, change->value}});
        const auto after = analyse(executor, {next});
        EXPECT_FALSE(haveSameMaps(*after, *before));
        const auto expected = splitList(change->labels, " ");
        EXPECT_EQ(labelsThatRan(*after), std::set(expected.begin(), expected.end()));
        EXPECT_TRUE(haveSameMaps(*after, *fresh<Analysis>(next)));
        EXPECT_TRUE(labelsThatRan(*analyse(executor, {change->from})).empty());
    }
}

TEST_F(Reuse, EveryFileHasAnEffectAndAnExportVouchesForWhatWasRead) {
    const std::map<std::string, Settings> users{{"given events", with(plain(), {{"events", path("given.tsv")}})},
                                                {"found confounds", preprocessed()},
                                                {"table", with(plain(), {{"design", path("table.tsv")}})},
                                                {"volume", with(plain(), {{"mask", path("volume.nii")}})},
                                                {"t1", normalised()},
                                                {"lesion", with(normalised(), {{"lesion", path("lesion.nii")}})},
                                                {"template", normalised()},
                                                {"atlas", normalised()},
                                                {"atlas names", normalised()}};
    for (const auto& [name, writeVariant] : files_) {
        SCOPED_TRACE(name);
        const Settings settings = users.contains(name) ? users.at(name) : plain();
        Executor executor(Budget::forThisMachine());
        const auto before = analyse(executor, {settings});
        writeVariant(1);
        // Maps that are written after their input has changed must not pass for those of the new input.
        exportAnalysis(*before, {.folder = path(name)});
        EXPECT_FALSE(readManifest(path(name) / "analysis.json").changes().empty());
        const auto after = analyse(executor, {settings});
        EXPECT_FALSE(haveSameMaps(*after, *before));
        EXPECT_TRUE(haveSameMaps(*after, *fresh(settings)));
        exportAnalysis(*after, {.folder = path(name)});
        EXPECT_TRUE(readManifest(path(name) / "analysis.json").changes().empty());
        writeVariant(0);
    }
}

TEST_F(Reuse, AChangedSidecarOrEventsFileDoesNotRealignAgain) {
    Executor executor(Budget{});
    analyse(executor, {plain()});
    for (const char* name : {"events", "sidecar"}) {
        files_.at(name)(1);
        EXPECT_FALSE(labelsThatRan(*analyse(executor, {plain()})).contains("realign")) << name;
    }
}

TEST_F(Reuse, ANewContrastNeedsNoRefitHoweverManyConditionsThereAre) {
    std::string events = "onset,duration,trial_type\n";
    for (int trial = 0; trial < 27; ++trial) events += fmt::format("{},1,c{}\n", 4 * trial, trial);
    const Settings settings = with(plain(), {{"event-table", events}, {"contrast", "a=c0"}});
    Executor executor(Budget::forThisMachine());
    analyse(executor, {settings});
    EXPECT_EQ(labelsThatRan(*analyse(executor, {with(settings, {{"contrast", "b=c26-c3"}})})),
              (std::set<std::string>{"model", "contrast", "threshold"}));
}

TEST_F(Reuse, ASingleUseExecutorWorksInPlaceAndIsRightASecondTime) {
    Executor executor;
    const std::any inputs = firstLevelWorkflow().readAhead(executor, plain());
    const auto held = analyse(executor, {plain()});
    EXPECT_TRUE(haveSameMaps(*held, *fresh(plain())));

    Executor once;
    const float* scans =
        std::any_cast<LoadedRuns>(firstLevelWorkflow().readAhead(once, plain())).scans[0].volumes.scans.data;
    const auto first = analyse(once, {plain()});
    EXPECT_EQ(first->part<ModelledSeries>()->series[0].data, scans);
    for (const Settings& settings : {with(plain(), {{"fwhm", "9"}}), plain(), with(plain(), {{"drop", "3"}})})
        EXPECT_TRUE(haveSameMaps(*analyse(once, {settings}), *fresh(settings)));
    EXPECT_TRUE(haveSameMaps(*first, *held));
}

TEST_F(Reuse, AnySequenceOfChangedSettingsAndFilesEndsAsAFreshRunDoes) {
    const auto all = changes();
    const std::array budgets{Budget::forThisMachine(), Budget{.hostBytes = 1 << 20}, Budget{}};
    int compared = 0;
    for (unsigned seed = 0; seed <= budgets.size(); ++seed) {
        std::mt19937 random(seed);
        Executor executor = seed < budgets.size() ? Executor(budgets.at(seed)) : Executor();
        Shared<Analysis> onScreen;
        Settings settings = plain();
        for (int move = 0; move < 50; ++move) {
            const Change& change = all[random() % all.size()];
            const auto& [file, writeVariant] = *std::next(files_.begin(), static_cast<Index>(random() % files_.size()));
            switch (random() % 5) {
            case 0: settings = change.from; break;
            case 1: settings = with(change.from, {{change.parameter, change.value}}); break;
            case 2: settings = with(settings, {{change.parameter, change.value}}); break;
            default: writeVariant(static_cast<int>(random() % 3));
            }
            SCOPED_TRACE(fmt::format("seed {}, move {}: {}", seed, move, commandLineOf(settings, "")));
            Executor unused;
            const Attempt expected(unused, settings);
            const Attempt found(executor, settings);
            ASSERT_EQ(found.refusal, expected.refusal);
            if (!found.analysis) continue;
            onScreen = found.analysis;
            ++compared;
            ASSERT_TRUE(haveSameMaps(*found.analysis, *expected.analysis));
            ASSERT_EQ(found.analysis->provenance.facts, expected.analysis->provenance.facts);
            ASSERT_EQ(checksumsOf(*found.analysis), checksumsOf(*expected.analysis));
        }
    }
    EXPECT_GT(compared, 150);
}

} // namespace
} // namespace boldscope
