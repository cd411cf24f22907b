#include "app/steps/analysis_mask.hpp"

#include "app/io/nifti.hpp"
#include "compute/core/error.hpp"

namespace boldscope {

Footprint AnalysisMask::footprint() const {
    Footprint footprint = Footprint().add(domain.voxels, mean->values);
    return tsnr ? footprint.add(tsnr->values) : footprint;
}

ParameterTable MaskOptions::table() {
    return {{.name = "mask",
             .label = "Mask",
             .field = fieldOf(&MaskOptions::files),
             .section = Section::Data,
             .unit = "FILE",
             .help = "The voxels to analyse, on any grid, also the T1's or in MNI space. Of several, what they share. "
                     "Unset: computed from the data."}};
}

std::vector<Index> MaskOptions::cut(Domain& domain, Sources& sources, HeaderForm form,
                                    const std::optional<Mapping>& toFiles) const {
    const Geometry& grid = domain.geometry;
    std::vector<Index> sizes;
    for (const std::string& file : files) {
        const Image given = withParameter("mask", [&] { return readImage(sources, file, form); });
        const Space& own = given.geometry.space;
        const Mapping toFile = toFiles.value_or(Mapping(grid.space));
        const Image image = given.onGrid(grid, toFile.then(Mapping::byHeaders(toFile.to(), own)));
        std::erase_if(domain.voxels, [&](int voxel) { return image.values[voxel] == 0; });
        sizes.push_back(std::ssize(image.values) - std::ranges::count(image.values, 0));
    }
    return sizes;
}

void MaskOptions::noteSize(const Domain& domain, const std::string& computedFrom, Facts& facts) const {
    if (domain.size() == 0) {
        throw InputError(files.empty() ? "no voxel of the data is usable, so the mask is empty"
                                       : files[0] + ": the mask misses the brain; it may be in another space",
                         "mask");
    }
    const std::string given =
        files.size() == 1 ? Path(files[0]).filename().string() : fmt::format("what {} masks share", files.size());
    facts.push_back({"Mask", fmt::format("{} voxels", domain.size()), files.empty() ? computedFrom : given});
}

} // namespace boldscope
