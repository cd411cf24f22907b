#pragma once

#include "app/steps/read_template.hpp"
#include "compute/anatomy/template_fit.hpp"
#include "compute/anatomy/tissues.hpp"

// The steps that need only a subject's T1. None has a run among its inputs, so all of a subject's tasks share them.
namespace boldscope {

/// A subject's anatomical image.
struct T1 {
    NiftiHeader header;
    Image image;
};

/// Reads a T1, and blanks its air if that is noise. Throws an InputError if its orientation is unknown.
struct ReadT1 {
    static constexpr const char* label = "register";
    std::string file;

    T1 operator()(StepContext& context, HeaderForm form) const;
    static Footprint footprintOf(const T1& t1) { return Footprint().add(t1.image.values); }
    static ParameterTable table();
    bool operator==(const ReadT1&) const = default;
};

/// Finds the T1's brain. Finding none is no error here, since a run may still be registered to the whole image.
struct ExtractBrain {
    static constexpr const char* label = "normalise";

    ExtractedBrain operator()(StepContext& context, const T1& t1) const { return brainIn(context, t1.image); }
    static Footprint footprintOf(const ExtractedBrain& brain) { return Footprint().add(brain.image.values); }
    bool operator==(const ExtractBrain&) const = default;
};

/// Reads a lesion's mask onto the grid of the extracted brain. Throws an InputError if it misses that.
struct ReadLesion {
    static constexpr const char* label = "normalise";
    std::string file;

    Image operator()(StepContext& context, const ExtractedBrain& brain, HeaderForm form) const;
    static Footprint footprintOf(const Image& lesion) { return Footprint().add(lesion.values); }
    static ParameterTable table();
    bool operator==(const ReadLesion&) const = default;
};

/// Fits the T1's brain to the template, affinely and then by a warp. A flaw is no error here, so that it can be seen.
struct NormaliseT1 {
    static constexpr const char* label = "normalise";

    TemplateFit operator()(StepContext& context, const ExtractedBrain& brain, const Template& standard,
                           const Image* lesion) const;
    static Footprint footprintOf(const TemplateFit& fit) { return {.ownBytes = fit.warp ? fit.warp->bytes() : 0}; }
    bool operator==(const NormaliseT1&) const = default;
};

/// Finds the bias field, the brain's mask and the tissues of a T1 that has been fitted to the template.
struct SegmentT1 {
    static constexpr const char* label = "normalise";

    Tissues operator()(StepContext& context, const ExtractedBrain& brain, const Template& standard,
                       const TemplateFit& fit, const Image* lesion) const;
    static Footprint footprintOf(const Tissues& tissues);
    bool operator==(const SegmentT1&) const = default;
};

} // namespace boldscope
