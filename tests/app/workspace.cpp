#include "tests/app/workspace.hpp"

#include "app/cli/commands.hpp"
#include "app/io/atomic_file.hpp"
#include "app/io/events.hpp"
#include "compute/core/error.hpp"

#include <random>

namespace boldscope {

Settings with(Settings settings, const Typed& options) {
    std::map<std::string, Settings::List> values;
    for (const auto& [name, value] : options) values[name].push_back(value);
    for (const auto& [name, list] : values) parameterNamed(name).write(settings, list);
    return settings;
}

Settings settingsOf(const Settings::List& inputs, const Typed& options, const std::string& command) {
    Settings settings;
    settings.command = command;
    settings.inputs = inputs;
    return with(settings, options);
}

testing::AssertionResult haveSameMaps(const Analysis& found, const Analysis& expected) {
    const auto same = [](const ThresholdedMap& a, const ThresholdedMap& b) {
        return a.map->name == b.map->name && a.map->z == b.map->z && a.map->effect == b.map->effect &&
               a.domain->voxels == b.domain->voxels && a.domain->geometry.sameGrid(b.domain->geometry) &&
               a.thresholded->labels == b.thresholded->labels && a.thresholded->legend == b.thresholded->legend &&
               clusterTable(a) == clusterTable(b) &&
               (a.permutation ? b.permutation && a.permutation->familywiseP == b.permutation->familywiseP
                              : !b.permutation);
    };
    return testing::AssertionResult(std::ranges::equal(found.maps, expected.maps, same));
}

Image readImage(const Path& path, HeaderForm form) {
    Sources unrecorded;
    return readImage(unrecorded, path, form);
}

NiftiHeader readHeader(const Path& path, HeaderForm form) {
    Sources unrecorded;
    return readHeader(unrecorded, path, form);
}

std::string readText(const Path& path) {
    Sources unrecorded;
    return readText(unrecorded, path);
}

Scans readRun(const Path& path) {
    Sources unrecorded;
    return findRuns(unrecorded, {path}, {}).runs[0].source->read(unrecorded, {});
}

Workspace::Workspace() {
    std::string name = std::filesystem::temp_directory_path() / "boldscope-XXXXXX";
    folder_ = mkdtemp(name.data());
}

Workspace::~Workspace() { std::filesystem::remove_all(folder_); }

std::string Workspace::write(const std::string& name, const std::string& bytes) const {
    std::filesystem::create_directories(path(name).parent_path());
    writeFileAtomically(path(name), bytes);
    return path(name);
}

std::string Workspace::writeRun(const std::string& stem, const Eigen::Matrix3d& storage, unsigned seed) const {
    Geometry canonical{{16, 18, 14}};
    canonical.toWorld = Eigen::Scaling(4.0) * Transform(Eigen::Translation3d(-canonical.centre()));
    const Eigen::Vector3i size = (storage.transpose() * canonical.extent()).cwiseAbs().cast<int>();
    Geometry grid{{size.x(), size.y(), size.z()}};
    grid.toWorld = Transform(Eigen::Matrix3d(4 * storage)) * Eigen::Translation3d(-grid.centre());

    auto events = blockEvents("tap", 6, 12, 20, 120);
    std::ranges::copy(blockEvents("look", 14, 8, 17, 120), std::back_inserter(events));
    Design design(60);
    addConditions(design, events, {}, {1, 2});
    std::mt19937 random(seed);
    std::normal_distribution<double> noise(0, 5);
    const auto scans = hostBuffer(60, grid.shape.voxels());
    for (Index voxel = 0; voxel < scans.columns; ++voxel) {
        const Point at = canonical.worldOf(voxel);
        const double tissue =
            (1000 + 150 * std::sin(0.3 * at.x()) * std::cos(0.25 * at.y()) + 100 * std::sin(0.28 * at.z())) /
            (1 + std::exp((at.norm() - 27) / 2));
        const double effect = 0.03 * std::exp(-(at - activeAt).squaredNorm() / 80);
        const Index stored = grid.voxelAt({at, grid.space});
        for (Index scan = 0; scan < 60; ++scan)
            scans.row(scan)[stored] =
                static_cast<float>(20 + tissue * (1 + effect * design.matrix(scan, 1)) + noise(random));
    }
    NiftiHeader header = NiftiHeader::of(grid);
    header.trSeconds = 2;
    write(stem + "_events.tsv", formatEvents(events));
    return write(stem + "_bold.nii", encodeNifti(header, scans, {}));
}

std::string Workspace::rewrite(const std::string& image, const std::function<void(const Volumes&)>& change) const {
    const NiftiHeader header = readHeader(image);
    Sources sources;
    const Scans scans = NiftiScans({image}, header, header.volumes).read(sources, {});
    change(scans.volumes);
    return write(image, encodeNifti(header, scans.volumes.scans, {}));
}

std::string Workspace::writeMap(const std::string& name, unsigned seed) const {
    const Geometry grid{{10, 10, 10}, Transform(Eigen::Scaling(3.0))};
    std::mt19937 random(seed);
    std::vector<float> values(grid.shape.voxels());
    for (float& value : values) value = std::normal_distribution<float>()(random);
    return write(name, encodeNifti(NiftiHeader::of(grid), values, {.distribution = Distribution{}}));
}

std::string checksOf(const Analysis& analysis) {
    std::string lines;
    for (const Fact& check : checksIn(analysis.provenance.facts))
        lines += fmt::format("{}: {} ({})\n", check.name, check.value, check.source);
    return lines;
}

std::vector<Eigen::Matrix3d> Workspace::storageOrientations() {
    std::vector<Eigen::Matrix3d> all;
    std::array order{0, 1, 2};
    do {
        for (int flips = 0; flips < 8; ++flips) {
            Eigen::Matrix3d& storage = all.emplace_back(Eigen::Matrix3d::Zero());
            for (int axis = 0; axis < 3; ++axis) storage(order.at(axis), axis) = (flips >> axis & 1) != 0 ? -1 : 1;
        }
    } while (std::ranges::next_permutation(order).found);
    return all;
}

Workspace::Outcome Workspace::cli(std::vector<std::string> arguments) {
    std::vector<const char*> words{"boldscope-cli"};
    std::ranges::transform(arguments, std::back_inserter(words), &std::string::c_str);
    testing::internal::CaptureStderr();
    const int status = cli::run(static_cast<int>(words.size()), words.data());
    return {status, testing::internal::GetCapturedStderr()};
}

std::string Workspace::refusal(const std::function<void()>& work) {
    try {
        work();
    } catch (const InputError& error) {
        return error.what();
    }
    return "it was accepted";
}

Path Workspace::fileEnding(const std::string& folder, const std::string& ending) const {
    std::vector<Path> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path(folder))) {
        if (entry.path().string().ends_with(ending)) found.push_back(entry);
    }
    if (found.size() != 1) throw std::runtime_error(fmt::format("{} files end in {}", found.size(), ending));
    return found[0];
}

} // namespace boldscope
