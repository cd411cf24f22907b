#include "app/report/anatomy_files.hpp"

#include "app/io/nifti.hpp"
#include "app/io/transforms.hpp"
#include "app/workflows/normalise.hpp"

namespace boldscope {
namespace {

/// One end of a transform.
struct End {
    std::string name;
    NiftiHeader header;
};

std::string transformName(const std::string& stem, const End& from, const End& to) {
    return fmt::format("{}_from-{}_to-{}_mode-image_xfm", stem, from.name, to.name);
}

/// Returns the fields that bring an image to the template and back, with points about `spacingMm` apart.
std::vector<PendingFile> fieldsOf(const std::string& stem, const End& own, const Template& standard,
                                  const Mapping& fromTemplate, double spacingMm) {
    const End other{standard.label, standard.header};
    const auto field = [&](const End& from, const End& to, const Mapping& toSource) {
        return PendingFile{.name = transformName(stem, from, to), .make = [=] {
                               return encodeItkField(to.header, to.header.geometry.coarsened(spacingMm), toSource,
                                                     from.header);
                           }};
    };
    return {field(own, other, fromTemplate), field(other, own, fromTemplate.inverse())};
}

std::vector<PendingFile> imagesOf(const std::string& stem, const SubjectT1& subject, const Tissues& tissues) {
    const NiftiHeader& header = subject.t1->header;
    const auto onT1 = [&](const std::string& ending, const std::function<Image()>& image, const NiftiContent& content) {
        return PendingFile{.name = stem + ending, .make = [=, &header] {
                               return encodeNifti(header, image().onGrid(header.geometry).values, content);
                           }};
    };
    std::vector files{
        onT1("_desc-brain_mask", [&] { return tissues.mask(); }, {.description = "brain", .isMask = true}),
        onT1("_desc-corrected_T1w", [&] { return tissues.corrected; },
             {.description = "brain, without the bias field"})};
    for (const auto& [tissue, name] : {std::pair(Tissue::Grey, "GM"), {Tissue::White, "WM"}, {Tissue::Fluid, "CSF"}}) {
        files.push_back(onT1(fmt::format("_label-{}_probseg", name), [&tissues, tissue] { return tissues.of(tissue); },
                             {.description = "probability", .isShare = true}));
    }
    files.push_back({.name = fmt::format("{}_space-{}_T1w", stem, subject.standard->label), .make = [&subject] {
                         const Geometry& grid = subject.standard->header.geometry;
                         return encodeNifti(NiftiHeader::of(grid),
                                            subject.t1->image.interpolatedOn(grid, subject.fromTemplate()).values,
                                            {.description = "normalised"});
                     }});
    return files;
}

} // namespace

std::vector<PendingFile> anatomyFilesOf(const Analysis& analysis) {
    const auto* anatomy = analysis.part<Anatomy>();
    if (anatomy == nullptr || !anatomy->standard) return {};
    const std::string& stem = analysis.inputs->stem;
    const Template& standard = **anatomy->standard;
    const auto* runs = analysis.part<PreparedRuns>();
    // An analysis writes its fields no finer than its maps, which makes them an eighth of the size.
    const double spacingMm = runs != nullptr ? analysis.settings.of<OutputSpace>().spacingMm : 1;
    const auto& subject = anatomy->subject;
    std::vector<PendingFile> files;
    if (subject && subject->tissues) {
        files = fieldsOf(stem, {"T1w", subject->t1->header}, standard, subject->fromTemplate(), spacingMm);
        if (runs == nullptr) files.append_range(imagesOf(stem, *subject, **subject->tissues));
    }
    if (runs == nullptr) return files;

    End mean{"boldref", runs->motion->grid};
    mean.header.geometry.space = analysis.mask->mean->geometry.space;
    files.push_back({.name = stem + "_boldref", .make = [&analysis, mean] {
                         return encodeNifti(mean.header, analysis.mask->mean->values, {.description = "mean"});
                     }});
    if (subject && anatomy->t1) {
        const End t1{"T1w", subject->t1->header};
        files.push_back({.name = transformName(stem, mean, t1) + ".txt",
                         .isImage = false,
                         .make = [=, toRun = (*anatomy->t1)->t1ToRun] {
                             return formatItkTransform(t1.header, toRun, mean.header);
                         }});
    } else if (anatomy->inTemplate) {
        files.append_range(fieldsOf(stem, mean, standard, (*anatomy->inTemplate)->templateToRun, spacingMm));
    }
    return files;
}

} // namespace boldscope
