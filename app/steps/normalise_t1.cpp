#include "app/steps/normalise_t1.hpp"

#include "app/io/nifti.hpp"
#include "compute/anatomy/noisy_air.hpp"
#include "compute/core/error.hpp"

namespace boldscope {

ParameterTable ReadT1::table() {
    return {{.name = "anat",
             .label = "T1",
             .field = fieldOf(&ReadT1::file),
             .section = Section::Anatomy,
             .unit = "FILE",
             .help = "The subject's T1. It becomes the underlay, and links the run to the template and its atlases."}};
}

T1 ReadT1::operator()(StepContext& context, HeaderForm form) const {
    return withParameter("anat", [&] {
        T1 t1{readHeader(context.sources(), file, form), readImage(context.sources(), file, form)};
        if (const auto reason = whyNotAnatomical(t1.image.geometry)) refuse("{}: {}", file, *reason);
        if (blankNoisyAir(t1.image))
            context.facts().push_back({"Air in the T1", "blanked", "it is noise as bright as tissue, as in MP2RAGE"});
        const Shape shape = t1.image.geometry.shape;
        if (std::min({shape.x, shape.y, shape.z}) < 2 || !(std::ranges::max(t1.image.values) > 0))
            refuse("{}: is one slice or is empty, so it is no T1", file);
        return t1;
    });
}

ParameterTable ReadLesion::table() {
    return {{.name = "lesion",
             .label = "Lesion",
             .field = fieldOf(&ReadLesion::file),
             .section = Section::Anatomy,
             .unit = "FILE",
             .help = "A mask on the T1 of what is left out of its fit to the template."}};
}

Image ReadLesion::operator()(StepContext& context, const ExtractedBrain& brain, HeaderForm form) const {
    return withParameter("lesion", [&] {
        const Image given = readImage(context.sources(), file, form);
        const Geometry& grid = brain.image.geometry;
        Image lesion = given.onGrid(grid, Mapping::byHeaders(grid.space, given.geometry.space));
        Index inside = 0;
        Index all = 0;
        for (std::size_t voxel = 0; voxel < lesion.values.size(); ++voxel) {
            all += Index{brain.image.values[voxel] != 0};
            inside += Index{brain.image.values[voxel] != 0 && lesion.values[voxel] != 0};
        }
        // A cavity may be blank in a stripped brain, so it is enough that the mask lies in the brain's box.
        const auto voxels = std::ranges::count_if(lesion.values, [](float value) { return value != 0; });
        if (voxels == 0) refuse("{}: misses the brain; it must be drawn on the T1", file);
        if (2 * inside > all) refuse("{}: covers most of the brain; it must be 0 where the tissue is sound", file);
        context.facts().push_back({"Lesion",
                                   fmt::format("{:.1f} ml", static_cast<double>(voxels) * grid.voxelVolume() / 1000),
                                   "left out of the fit to the template"});
        return lesion;
    });
}

TemplateFit NormaliseT1::operator()(StepContext& context, const ExtractedBrain& brain, const Template& standard,
                                    const Image* lesion) const {
    // A brain that is unlike the model head's may still be like that of the user's own template.
    const bool isFound = brain.match.flaw == Flaw::None;
    if (!isFound && standard.isInstalled) return {.match = brain.match};
    std::optional<Image> sound;
    if (lesion != nullptr) {
        sound = Image::of(lesion->geometry, [&](Index voxel, const Point& /*place*/) {
            return lesion->values[voxel] != 0 ? NAN : brain.image.values[voxel];
        });
    }
    // The model head is in MNI space, so its fit is a start for any template that is there too.
    const auto start =
        isFound && standard.brain->geometry.space.isMni() ? std::optional(brain.match.transform) : std::nullopt;
    return fitT1ToTemplate(context.backend(), *standard.brain, *standard.mask, sound ? *sound : brain.image, start);
}

Tissues SegmentT1::operator()(StepContext& /*context*/, const ExtractedBrain& brain, const Template& standard,
                              const TemplateFit& fit, const Image* lesion) const {
    const Mapping toT1(standard.brain->geometry.space, brain.image.geometry.space, fit.route());
    return segment(brain.image, toT1.inverse(),
                   {.brain = *standard.brain, .grey = standard.grey.get(), .white = standard.white.get()}, lesion);
}

Footprint SegmentT1::footprintOf(const Tissues& tissues) {
    Footprint footprint = Footprint().add(tissues.corrected.values);
    for (const Image& image : tissues.probabilities) footprint.add(image.values);
    return footprint;
}

} // namespace boldscope
