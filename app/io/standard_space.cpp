#include "app/io/standard_space.hpp"

#include "app/engine/source_file.hpp"
#include "app/io/installed_data.hpp"
#include "app/io/nifti.hpp"
#include "compute/preprocess/brain_mask.hpp"

#include <fmt/core.h>

namespace boldscope {

Image readStandardImage(Sources& sources, const Path& path, HeaderForm form) {
    Image image = readImage(sources, path, form);
    image.geometry.space = Space::standard();
    return image;
}

Path standardFile(const std::string& ending) {
    return installedFile(fmt::format("tpl-{}_{}.nii.gz", standardLabel, ending));
}

Shared<Image> standardBrain(Sources& sources) {
    static InstalledFile<Image> file;
    return file.get(sources, [](Sources& own) { return readStandardImage(own, standardFile("desc-brain_T1w")); });
}

Shared<Domain> standardBrainMask(Sources& sources) {
    static InstalledFile<Domain> file;
    return file.get(sources, [](Sources& own) { return templateMask(*standardBrain(own), standardSpacingMm); });
}

Shared<Image> colinHead(Sources& sources) {
    static InstalledFile<Image> file;
    return file.get(sources, [](Sources& own) { return readStandardImage(own, mricronFile("ch2.nii.gz")); });
}

Shared<Image> colinBrain(Sources& sources) {
    static InstalledFile<Image> file;
    return file.get(sources, [](Sources& own) { return readStandardImage(own, mricronFile("ch2bet.nii.gz")); });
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

} // namespace boldscope
