#include "app/io/standard_space.hpp"

#include "app/engine/source_file.hpp"
#include "app/io/neighbours.hpp"
#include "app/io/nifti.hpp"
#include "compute/core/error.hpp"
#include "compute/preprocess/brain_mask.hpp"

namespace boldscope {
namespace {

Path templateFile(const char* name) {
    Path path = Path(BOLDSCOPE_TEMPLATE_FOLDER) / name;
    if (!std::filesystem::exists(path)) refuse("{} is missing; install the package mricron-data", path.string());
    return path;
}

} // namespace

Image readStandardImage(Sources& sources, const Path& path, HeaderForm form) {
    Image image = readImage(sources, path, form);
    image.geometry.space = Space::standard();
    return image;
}

Shared<Image> standardHead(Sources& sources) {
    static InstalledFile<Image> file;
    return file.get(sources, [](Sources& own) { return readStandardImage(own, templateFile("ch2.nii.gz")); });
}

Shared<Image> standardBrain(Sources& sources) {
    static InstalledFile<Image> file;
    return file.get(sources, [](Sources& own) { return readStandardImage(own, templateFile("ch2bet.nii.gz")); });
}

Shared<Domain> standardBrainMask(Sources& sources) {
    static InstalledFile<Domain> file;
    return file.get(sources, [](Sources& own) { return templateMask(*standardBrain(own), standardSpacingMm); });
}

Domain templateMask(const Image& brain, double spacingMm) {
    const auto bounds = brain.geometry.bounds();
    const Point first = (bounds.min() / spacingMm).array().ceil();
    const Eigen::Vector3i size = ((bounds.max() / spacingMm).array().floor() - first.array() + 1).cast<int>();
    const Geometry grid{{size.x(), size.y(), size.z()},
                        Eigen::Scaling(Point::Constant(spacingMm).eval()) * Transform(Eigen::Translation3d(first)),
                        brain.geometry.space};
    const Image sampled = brain.onGrid(grid);
    std::vector<char> inside(sampled.values.size());
    std::ranges::transform(sampled.values, inside.begin(), [](float value) { return value > 0; });
    inside = dilated(dilated(inside, grid.shape), grid.shape);
    return Domain::where(grid, [&](int voxel) { return inside[voxel] != 0; });
}

Atlas::Atlas(Sources& sources, const Path& path) : labels_(readStandardImage(sources, path)) {
    for (const char* ending : {".nii.txt", ".txt", ".tsv"}) {
        const auto list = findBeside(sources, path, stemOf(path) + ending);
        if (!list) continue;
        const std::string text = withSubject(*list, [&] { return readText(sources, *list); });
        for (const std::string& line : splitList(text, "\r\n")) {
            const auto words = splitList(line, line.find('\t') == std::string::npos ? " ," : "\t");
            if (const auto number = words.size() > 1 ? parseNumber(words[0]) : std::nullopt)
                names_.emplace(static_cast<int>(*number), words[1]);
        }
    }
}

Shared<Atlas> Atlas::standard(Sources& sources) {
    static InstalledFile<Atlas> file;
    return file.get(sources, [](Sources& own) { return Atlas(own, templateFile("aal.nii.gz")); });
}

std::string Atlas::regionAt(const Position& position) const {
    if (!position.space.isMni()) throw SpaceMismatch(position.space, labels_.geometry.space);
    constexpr double reachMm = 4.01;
    const Point& world = position.millimetres;
    const Transform toVoxels = labels_.geometry.toWorld.inverse();
    int label = 0;
    double nearest = reachMm;
    for (int i = 0; i < 125; ++i) {
        const Point offset = 2 * Eigen::Vector3i(i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2).cast<double>();
        const Index voxel = labels_.geometry.nearest(toVoxels * (world + offset));
        if (voxel < 0 || labels_.values[voxel] == 0 || offset.norm() >= nearest) continue;
        nearest = offset.norm();
        label = static_cast<int>(std::lround(labels_.values[voxel]));
    }
    if (label == 0) return {};
    return names_.contains(label) ? names_.at(label) : fmt::format("label {}", label);
}

std::vector<int> Atlas::labelsNamed(const std::string& start) const {
    std::vector<int> found;
    for (const auto& [label, name] : names_) {
        if (name.starts_with(start)) found.push_back(label);
    }
    return found;
}

} // namespace boldscope
