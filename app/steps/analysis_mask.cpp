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
             .field = fieldOf(&MaskOptions::file),
             .section = Section::Data,
             .unit = "FILE",
             .help = "The voxels to analyse, on any grid. Unset: computed from the data."}};
}

Domain MaskOptions::read(Sources& sources, const Geometry& grid, HeaderForm form) const {
    const Image given = withParameter("mask", [&] { return readImage(sources, file, form); });
    const Image image = given.onGrid(grid, Mapping::byHeaders(grid.space, given.geometry.space));
    return Domain::where(grid, [&](int voxel) { return image.values[voxel] != 0; });
}

void MaskOptions::noteSize(const Domain& domain, const std::string& computedFrom, Facts& facts) const {
    if (domain.size() == 0) {
        throw InputError(file.empty() ? "no voxel of the data is usable, so the mask is empty"
                                      : file + ": the mask misses the brain; it may be in another space",
                         "mask");
    }
    facts.push_back({"Mask", fmt::format("{} voxels", domain.size()),
                     file.empty() ? computedFrom : Path(file).filename().string()});
}

} // namespace boldscope
