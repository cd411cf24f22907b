#include "app/io/atlas.hpp"
#include "app/io/gzip.hpp"
#include "app/io/json.hpp"
#include "app/report/manifest.hpp"
#include "app/simulation/simulation.hpp"
#include "compute/registration/starts.hpp"
#include "tests/app/workspace.hpp"

#include <nifti1.h>
#include <set>

namespace boldscope {
namespace {

/// A displacement field, read from its bytes as ITK describes it and with none of the program's code.
class ItkField {
public:
    explicit ItkField(ByteStream stream) {
        stream.read({reinterpret_cast<std::uint8_t*>(&header), sizeof header});
        stream.skip(static_cast<std::uint64_t>(header.vox_offset) - sizeof header);
        grid_.shape = {header.dim[1], header.dim[2], header.dim[3]};
        values_.resize(3 * grid_.shape.voxels());
        stream.read({reinterpret_cast<std::uint8_t*>(values_.data()), values_.size() * sizeof(float)});
        const std::array rows{header.srow_x, header.srow_y, header.srow_z};
        for (int row = 0; row < 3; ++row)
            grid_.toWorld.matrix().row(row) = Eigen::RowVector4f::Map(rows.at(row)).cast<double>();
    }

    Point operator()(Point point) const {
        const Point place = grid_.toWorld.inverse() * point;
        for (int axis = 0; axis < 3; ++axis) {
            const auto valueOf = [&](Index voxel) { return values_[axis * grid_.shape.voxels() + voxel]; };
            point[axis] += (axis < 2 ? -1.0 : 1.0) * grid_.interpolate(place, valueOf);
        }
        return point;
    }

    nifti_1_header header{};

private:
    std::vector<float> values_;
    Geometry grid_;
};

TEST_F(Workspace, NormaliseWritesFieldsForItkWhereTheFormsDifferAndFindsTheBrain) {
    const Simulation simulation = simulate({{48, 48, 36}, 2, 3, true});
    const Image t1 = simulation.t1.value_or(Image{});
    // With these codes we take the sform, and ITK the qform.
    const Transform toQform = rigidTransform({20, -10, 5}, {0, 0, 10}, Point::Zero());
    const NiftiHeader header{
        .geometry = t1.geometry, .qform = toQform * t1.geometry.toWorld, .qformCode = 1, .sformCode = 2};
    ASSERT_EQ(
        cli({"normalise", write("sub-7_T1w.nii", encodeNifti(header, t1.values, {})), "--out", path("out"), "--report"})
            .status,
        0);

    const auto fieldOf = [&](const std::string& name) {
        return ItkField({unrecorded, path("out/sub-7_" + name + "_mode-image_xfm.nii.gz")});
    };
    const ItkField toT1 = fieldOf("from-T1w_to-MNI152NLin2009aSym");
    const ItkField toTemplate = fieldOf("from-MNI152NLin2009aSym_to-T1w");
    EXPECT_EQ(std::vector(toT1.header.dim, toT1.header.dim + 6), (std::vector<short>{5, 197, 233, 189, 1, 3}));
    EXPECT_EQ(toT1.header.intent_code, NIFTI_INTENT_VECTOR);
    // The head is Colin 27's, whose deep structures lie within a few millimetres of the template's.
    for (const Point& point : {Point(-24, 2, 2), Point(12, -18, 6), Point(0, -26, -30), Point(28, -20, -14)}) {
        EXPECT_LT((toT1(point) - toQform * simulation.templateToHead * point).norm(), 6);
        EXPECT_LT((toTemplate(toT1(point)) - point).norm(), 0.4);
    }

    const Image mask = readImage(path("out/sub-7_desc-brain_mask.nii.gz"));
    const Image truth =
        colinBrain(unrecorded)
            ->onGrid(mask.geometry, {mask.geometry.space, Space::standard(), simulation.templateToHead.inverse()});
    std::array<double, 3> counts{};
    for (std::size_t voxel = 0; voxel < mask.values.size(); ++voxel)
        ++counts.at(int{mask.values[voxel] > 0} + int{truth.values[voxel] > 0});
    EXPECT_GT(2 * counts[2] / (2 * counts[2] + counts[1]), 0.94);
    const Image white = readImage(path("out/sub-7_label-WM_probseg.nii.gz"));
    EXPECT_GT(white.sample(white.geometry.toWorld.inverse() * simulation.templateToHead * Point(-27, -12, 32)), 0.9);
    EXPECT_LT(white.sample(white.geometry.toWorld.inverse() * simulation.templateToHead * Point(-12, 12, 10)), 0.5);
}

TEST_F(Workspace, AWrongFitToTheTemplateIsRefusedWithItsCause) {
    const Simulation simulation = simulate({{48, 48, 36}, 30, 2, true});
    const auto failureAfter = [&](const Transform& change, int firstSlice = 0) {
        Geometry grid = simulation.run.geometry;
        const Index skipped = grid.shape.at(0, 0, firstSlice);
        grid.shape.z -= firstSlice;
        grid.toWorld = change * grid.toWorld;
        const In scans{simulation.run.scans.data + skipped, simulation.run.scans.rows, grid.shape.voxels(),
                       simulation.run.scans.stride};
        NiftiHeader header = NiftiHeader::of(grid);
        header.trSeconds = 2;
        const Typed options{
            {"realign", "off"}, {"space", "mni"}, {"resolution", "8"}, {"event-table", "onset,duration\n8,10\n"}};
        return fresh(settingsOf({write("run.nii", encodeNifti(header, scans, {}))}, options))->failure();
    };
    EXPECT_EQ(failureAfter(Transform(Eigen::Scaling(0.75))), "");
    EXPECT_TRUE(mentions(failureAfter(rigidTransform(Point::Zero(), {0, 0, 180}, Point::Zero())), "turned"));
    EXPECT_TRUE(mentions(failureAfter(Transform::Identity(), 22), "% of the brain"));
}

TEST_F(Workspace, NativeMapsGetLabelsThroughAT1ThatIsNormalisedOnceForAllTasks) {
    const Simulation simulation = simulate({{48, 48, 36}, 70, 2, true});
    const Path run = writeSimulation(simulation, path("raw"), "01", false);
    for (const auto& file : std::vector(std::filesystem::directory_iterator(run.parent_path()), {})) {
        std::string name = file.path().filename();
        std::filesystem::copy(file, run.parent_path() / name.replace(name.find("demo"), 4, "more"));
    }
    ASSERT_EQ(
        cli({"bids", path("raw"), path("out"), "participant", "--space", "native", "--contrast", "motor", "--tr", "2"})
            .status,
        0);
    // A result that is reused brings the record of its making along, so both tasks show the very same one.
    const auto warpOf = [&](const std::string& task) {
        const Json rows = Json::parse(readText(path("out/sub-01/task-" + task + "/timings.json"))).at("rows");
        return std::ranges::find(rows, Json("field step"), [](const Json& row) { return row.at("name"); })
            ->at("duration_us");
    };
    EXPECT_EQ(warpOf("demo"), warpOf("more"));
    const auto rows = splitList(readText(fileEnding("out/sub-01/task-more", "_clusters.tsv")), "\n");
    EXPECT_TRUE(mentions(rows.at(0), "mni_x\tmni_y\tmni_z"));
    EXPECT_TRUE(mentions(rows.at(1), "Left precentral gyrus"));
}

TEST_F(Workspace, AViewOfVersion1ShowsTheNewTemplateAsBrightAsTheOld) {
    Json saved = Json::parse(readText(Path(BOLDSCOPE_TEST_DATA) / "saved-0.1.0/analysis.json"));
    saved["view"] = Json::parse(R"({"layers": [{"name": "Template", "file": "", "low": 0, "high": 150},
                                               {"name": "Template", "file": "own.nii", "low": 0, "high": 150}]})");
    const Json layers = Json::parse(readManifest(write("analysis.json", saved.dump())).view).at("layers");
    EXPECT_EQ(layers[0].at("high"), 300);
    EXPECT_EQ(layers[1].at("high"), 150);
}

TEST_F(Workspace, EveryInstalledAtlasNamesEveryRegionInWords) {
    const auto regionAt = [&](const char* atlas, const Point& at) {
        return Atlas::installed(unrecorded, atlas)->regionAt({at, Space::standard()});
    };
    EXPECT_EQ(regionAt("aal", {-58, -20, 6}), "Left superior temporal gyrus");
    EXPECT_EQ(regionAt("aal", {1, -60, -34}), "Vermis, lobule VIII");
    EXPECT_EQ(regionAt("harvard-oxford", {45, -19, 7}), "Right Heschl's gyrus");
    EXPECT_EQ(regionAt("harvard-oxford", {-16, -98, 4}), "Left occipital pole");
    EXPECT_EQ(regionAt("harvard-oxford", {4, -60, 40}), "Right precuneus");
    EXPECT_EQ(regionAt("brodmann", {-6, -90, 2}), "Left Brodmann area 17");
    EXPECT_TRUE(mentions(regionAt("aicha", {26, 2, 2}), "Right putamen, part"));
    for (const std::string& name : Atlas::installedNames()) {
        const auto atlas = Atlas::installed(unrecorded, name);
        EXPECT_TRUE(atlas->labelsNamed("_").empty()) << name;
        const std::vector<int> named = atlas->labelsNamed("");
        for (const float label : std::set(atlas->labels().values.begin(), atlas->labels().values.end()))
            EXPECT_TRUE(label == 0 || std::ranges::contains(named, static_cast<int>(label))) << name << label;
    }
    const Settings chosen = withAbsolutePaths(settingsOf({"map.nii"}, {{"atlas", "Brodmann"}}, "threshold"));
    EXPECT_EQ(chosen.of<ReadAtlas>().file, "Brodmann");
}

} // namespace
} // namespace boldscope
