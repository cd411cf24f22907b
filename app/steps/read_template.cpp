#include "app/steps/read_template.hpp"

#include "app/io/neighbours.hpp"
#include "app/io/nifti.hpp"
#include "app/study/bids_name.hpp"
#include "app/study/runs.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

/// Reads the file beside one of TemplateFlow's that has this ending, onto a grid. Returns null if there is none.
Shared<Image> readCompanion(Sources& sources, const Path& file, const char* ending, const Geometry& grid) {
    const BidsName name(stemOf(file));
    if (name.value("tpl").empty()) return nullptr;
    const auto found = findBeside(sources, file, name.without({"desc", "T1w"}).text() + "_" + ending + ".nii.gz");
    if (!found) return nullptr;
    Image image = readImage(sources, *found);
    image.geometry.space = grid.space;
    if (!image.geometry.sameGrid(grid)) image = image.onGrid(grid);
    // Probabilities are often stored as whole numbers up to 100 or 255.
    const float most = std::ranges::max(image.values);
    if (!(most > 0)) refuse("{}: is empty", found->string());
    for (float& value : image.values) value /= most;
    return std::make_shared<const Image>(std::move(image));
}

Shared<Image> brainOfTemplate(StepContext& context, const Path& file, HeaderForm form, const Space& space) {
    Image image = readImage(context.sources(), file, form);
    image.geometry.space = space;
    if (const auto mask = readCompanion(context.sources(), file, "desc-brain_mask", image.geometry)) {
        std::ranges::transform(image.values, mask->values, image.values.begin(), std::multiplies<>());
        return std::make_shared<const Image>(std::move(image));
    }
    constexpr double largestBrainMm3 = 2.4e6;
    const auto filled = std::ranges::count_if(image.values, [](float value) { return value > 0; });
    if (static_cast<double>(filled) * image.geometry.voxelVolume() > largestBrainMm3) {
        const ExtractedBrain found = brainIn(context, image);
        if (found.match.flaw != Flaw::None) refuse("{}: no brain was found in it; give the brain alone", file.string());
        image = found.image.onGrid(image.geometry);
    }
    return std::make_shared<const Image>(std::move(image));
}

} // namespace

std::optional<std::string> whyNotAnatomical(const Geometry& grid) {
    constexpr double widestMm = 1000;
    if (!grid.space.isOriented()) return "its orientation is unknown, so left and right could be swapped";
    if (grid.voxelSize().cwiseProduct(grid.extent()).maxCoeff() > widestMm)
        return "it is over a metre wide by its voxel sizes";
    return std::nullopt;
}

ExtractedBrain brainIn(StepContext& context, const Image& t1) {
    const auto head = colinHead(context.sources());
    const auto brain = colinBrain(context.sources());
    return extractBrain(context.backend(), t1,
                        {.head = *head, .brain = *brain, .inBrain = templateMask(*brain, standardSpacingMm)});
}

ParameterTable ReadTemplate::table() {
    return {{.name = "template",
             .label = "Template",
             .field = fieldOf(&ReadTemplate::file),
             .section = Section::Anatomy,
             .unit = "FILE",
             .help = "A T1 template, in MNI space unless its name has TemplateFlow's tpl- label. Unset: ICBM 152."}};
}

Template ReadTemplate::operator()(StepContext& context, HeaderForm form) const {
    return withParameter("template", [&] {
        Sources& sources = context.sources();
        const Path path = file.empty() ? standardFile("desc-brain_T1w") : Path(file);
        const HeaderForm own = file.empty() ? HeaderForm::Auto : form;
        const std::string named = BidsName(stemOf(path)).value("tpl");
        Template result{.label = named.empty() ? "MNI" : named,
                        .header = readHeader(sources, path, own),
                        .isInstalled = file.empty()};
        Geometry& grid = result.header.geometry;
        if (const auto reason = whyNotAnatomical(grid)) refuse("{}: {}", path.string(), *reason);
        const bool isMni = named.empty() || worldCodeOf(path, grid) == WorldCode::Mni;
        grid.space = isMni ? Space::standard() : Space{.code = WorldCode::Template, .origin = named};
        result.brain = file.empty() ? standardBrain(sources) : brainOfTemplate(context, path, own, grid.space);
        result.mask = file.empty() ? standardBrainMask(sources)
                                   : std::make_shared<const Domain>(templateMask(*result.brain, standardSpacingMm));
        if (result.mask->size() == 0) refuse("{}: is empty", path.string());
        result.grey = readCompanion(sources, path, "label-GM_probseg", grid);
        result.white = readCompanion(sources, path, "label-WM_probseg", grid);
        if (!result.grey || !result.white) result.grey = result.white = nullptr;
        return result;
    });
}

Footprint ReadTemplate::footprintOf(const Template& result) {
    Footprint footprint = Footprint().add(result.brain->values);
    return result.grey ? footprint.add(result.grey->values, result.white->values) : footprint;
}

} // namespace boldscope
