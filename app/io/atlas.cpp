#include "app/io/atlas.hpp"

#include "app/engine/source_file.hpp"
#include "app/io/installed_data.hpp"
#include "app/io/neighbours.hpp"
#include "app/io/nifti.hpp"
#include "app/io/standard_space.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

/// These go with `Atlas::installedNames`.
constexpr std::array atlasFiles{"aal.nii.gz", "HarvardOxford-cort-maxprob-thr0-1mm.nii.gz", "brodmann.nii.gz",
                                "AICHAmc.nii.gz"};

} // namespace

Atlas::Atlas(Sources& sources, const Path& path) : labels_(readStandardImage(sources, path)) {
    for (const char* ending : {".nii.txt", ".txt", ".tsv"}) {
        const auto list = findBeside(sources, path, stemOf(path) + ending);
        if (!list) continue;
        const std::string text = withSubject(*list, [&] { return readText(sources, *list); });
        for (const std::string& line : splitList(text, "\r\n")) {
            const auto words = splitList(line, line.contains('\t') ? "\t" : " ,");
            if (const auto number = words.size() > 1 ? parseNumber(words[0]) : std::nullopt)
                names_.emplace(static_cast<int>(*number), words[1]);
        }
    }
}

const std::vector<std::string>& Atlas::installedNames() {
    static const std::vector<std::string> names{"aal", "harvard-oxford", "brodmann", "aicha"};
    return names;
}

Shared<Atlas> Atlas::installed(Sources& sources, const std::string& name) {
    static std::array<InstalledFile<Atlas>, atlasFiles.size()> files;
    const auto index = std::ranges::find(installedNames(), name) - installedNames().begin();
    return files.at(index).get(sources, [&](Sources& own) {
        Atlas atlas(own, mricronFile(atlasFiles.at(index)));
        atlas.useWordsOf(own, name);
        return atlas;
    });
}

// Each row of regions.tsv has an atlas, a label or an abbreviated name, and the words for it.
void Atlas::useWordsOf(Sources& sources, const std::string& atlas) {
    std::map<std::string, std::string> words;
    for (const std::string& line : splitList(readText(sources, installedFile("regions.tsv")), "\n")) {
        if (const auto cells = splitList(line, "\t"); cells.at(0) == atlas) words[lowered(cells.at(1))] = cells.at(2);
    }
    hasOneLabelForBothSides_ = atlas != "aal";
    for (auto& [label, name] : names_) {
        // AAL ends a name with its side, and AICHA with the number of a part.
        const std::string whole = lowered(name);
        const bool hasSide = whole.ends_with("_l") || whole.ends_with("_r");
        const std::size_t cut = hasSide ? whole.size() - 2 : whole.rfind('-');
        const bool hasPart = !hasSide && cut != std::string::npos && parseNumber(whole.substr(cut + 1));
        const auto found = words.find(hasSide || hasPart ? whole.substr(0, cut) : whole);
        if (found == words.end()) continue;
        name = found->second + (hasPart ? ", part " + whole.substr(cut + 1) : "");
        if (hasSide) name.insert(0, whole.ends_with("_l") ? "Left " : "Right ");
    }
    for (const auto& [key, name] : words) {
        if (const auto label = parseNumber(key)) names_[static_cast<int>(*label)] = name;
    }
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
    std::string name = names_.contains(label) ? names_.at(label) : fmt::format("label {}", label);
    if (!hasOneLabelForBothSides_) return name;
    return (std::abs(world.x()) < 0.5 ? "Midline " : (world.x() < 0 ? "Left " : "Right ")) + name;
}

std::vector<int> Atlas::labelsNamed(const std::string& part) const {
    std::vector<int> found;
    for (const auto& [label, name] : names_) {
        if (name.contains(part)) found.push_back(label);
    }
    return found;
}

} // namespace boldscope
