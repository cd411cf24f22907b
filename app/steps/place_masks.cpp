#include "app/steps/place_masks.hpp"

#include "app/study/bids_name.hpp"
#include "compute/core/error.hpp"

namespace boldscope {

ImageHome homeOf(const Geometry& image, const Geometry& runs, const Geometry* t1) {
    if (image.sameGrid(runs)) return ImageHome::Runs;
    if (t1 != nullptr && image.sameGrid(*t1)) return ImageHome::T1;
    const std::string named = BidsName(stemOf(image.space.origin)).value("space");
    if (worldCodeOf(image.space.origin, image) == WorldCode::Mni)
        return runs.space.isMni() ? ImageHome::Runs : ImageHome::Template;
    return t1 != nullptr && (named == "T1w" || named == "anat") ? ImageHome::T1 : ImageHome::Runs;
}

SortedMasks SortMasks::operator()(StepContext& context, const Inputs& inputs) const {
    const auto gridOf = [&](const char* parameter, const Path& file) {
        return withParameter(parameter, [&] { return readHeader(context.sources(), file, form).geometry; });
    };
    const Geometry t1 = t1File.empty() ? Geometry() : gridOf("anat", t1File);
    SortedMasks sorted;
    const std::array homes{&sorted.inRuns, &sorted.inT1, &sorted.inTemplate};
    for (const std::string& file : options.files) {
        const ImageHome home = homeOf(gridOf("mask", file), inputs.runs[0].grid(), t1File.empty() ? nullptr : &t1);
        homes.at(std::to_underlying(home))->files.push_back(file);
    }
    return sorted;
}

AnalysisMask ApplyMappedMasks::operator()(StepContext& context, const AnalysisMask& brain, const T1Registration* t1,
                                          const TemplateRegistration* standard) const {
    AnalysisMask mask = brain;
    mask.isUsers = true;
    const auto apply = [&](const MaskOptions& options, const char* home, const Mapping& toRun) {
        if (options.files.empty()) return;
        options.cut(mask.domain, context.sources(), form, toRun.inverse());
        options.noteSize(mask.domain, "", context.facts());
        context.facts().back().source += fmt::format(", through the registration to {}", home);
    };
    if (t1 != nullptr) apply(inT1, "the T1", t1->t1ToRun);
    if (standard != nullptr) apply(inTemplate, "the template", standard->templateToRun);
    return mask;
}

} // namespace boldscope
