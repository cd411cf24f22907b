#include "app/io/standard_space.hpp"

#include "app/io/nifti.hpp"
#include "compute/algorithms/brain_mask.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

Path templateFile(const char* name) {
    Path path = Path(BOLDSCOPE_TEMPLATE_FOLDER) / name;
    if (!std::filesystem::exists(path)) refuse("{} is missing; install the package mricron-data", path.string());
    return path;
}

} // namespace

std::shared_ptr<const Image> standardTemplate(bool brainOnly) {
    if (brainOnly) {
        static const auto brain = std::make_shared<const Image>(readImage(templateFile("ch2bet.nii.gz")));
        return brain;
    }
    static const auto head = std::make_shared<const Image>(readImage(templateFile("ch2.nii.gz")));
    return head;
}

std::shared_ptr<const Mask> standardBrain() {
    static const auto brain = std::make_shared<const Mask>(templateMask(*standardTemplate(true), 2));
    return brain;
}

Mask templateMask(const Image& brain, double spacingMm) {
    const auto bounds = brain.geometry.bounds();
    const Point first = (bounds.min() / spacingMm).array().ceil();
    const Eigen::Vector3i size = ((bounds.max() / spacingMm).array().floor() - first.array() + 1).cast<int>();
    const Geometry grid{{size.x(), size.y(), size.z()},
                        Eigen::Scaling(Point::Constant(spacingMm).eval()) * Transform(Eigen::Translation3d(first)),
                        Space::Mni};
    const Image sampled = brain.onGrid(grid);
    std::vector<char> inside(sampled.values.size());
    std::ranges::transform(sampled.values, inside.begin(), [](float value) { return value > 0; });
    inside = dilated(dilated(inside, grid.shape), grid.shape);
    return Mask::where(grid, [&](int voxel) { return inside[voxel] != 0; });
}

Atlas::Atlas(const Path& path) : labels_(readImage(path)) {
    for (const char* ending : {".nii.txt", ".txt", ".tsv"}) {
        const Path list = path.parent_path() / (stemOf(path) + ending);
        if (!std::filesystem::exists(list)) continue;
        const std::string text = about(list, [&] { return readText(list); });
        for (const std::string& line : splitList(text, "\r\n")) {
            const auto words = splitList(line, line.find('\t') == std::string::npos ? " ," : "\t");
            if (const auto number = words.size() > 1 ? parseNumber(words[0]) : std::nullopt)
                names_.emplace(static_cast<int>(*number), words[1]);
        }
    }
}

std::shared_ptr<const Atlas> Atlas::standard() {
    static const auto aal = std::make_shared<const Atlas>(templateFile("aal.nii.gz"));
    return aal;
}

std::string Atlas::regionAt(const Point& world) const {
    const Transform toVoxels = labels_.geometry.toWorld.inverse();
    int label = 0;
    double nearest = 4.01;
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
