#pragma once

#include "app/steps/normalise.hpp"
#include "app/study/runs.hpp"

// A mask that was drawn on the T1 or in MNI space can only be applied once the runs have been registered there.
namespace boldscope {

/// Whose millimetres an image that the user adds is in.
enum class ImageHome { Runs, T1, Template };

/// Tells that from an image's grid, code and name. `t1` is null if there is no T1.
ImageHome homeOf(const Geometry& image, const Geometry& runs, const Geometry* t1);

/// The user's masks, by their homes.
struct SortedMasks {
    MaskOptions inRuns;
    MaskOptions inT1;
    MaskOptions inTemplate;

    /// Says whether any of them needs a registration.
    bool anyElsewhere() const { return !inT1.files.empty() || !inTemplate.files.empty(); }
};

/// Reads the masks' headers, and sorts them.
struct SortMasks {
    static constexpr const char* label = "mask";
    MaskOptions options;
    std::string t1File;
    HeaderForm form = HeaderForm::Auto;

    SortedMasks operator()(StepContext& context, const Inputs& inputs) const;
    bool operator==(const SortMasks&) const = default;
};

/// Cuts the brain's mask down to the masks that lie elsewhere. Throws an InputError if nothing is left.
struct ApplyMappedMasks {
    static constexpr const char* label = "register";
    MaskOptions inT1;
    MaskOptions inTemplate;
    HeaderForm form = HeaderForm::Auto;

    AnalysisMask operator()(StepContext& context, const AnalysisMask& brain, const T1Registration* t1,
                            const TemplateRegistration* standard) const;
    static Footprint footprintOf(const AnalysisMask& mask) { return mask.footprint(); }
    bool operator==(const ApplyMappedMasks&) const = default;
};

} // namespace boldscope
