#include "app/io/standard_space.hpp"

#include "app/io/nifti.hpp"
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
