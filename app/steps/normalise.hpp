#pragma once

#include "app/steps/fit.hpp"
#include "app/steps/register_t1.hpp"
#include "compute/registration/normalisation.hpp"

// The steps that bring maps to MNI space.
namespace boldscope {

/// The spaces that maps can be made in.
enum class MapSpace { Native, Mni };

/// The user's choice of the space of the maps.
struct OutputSpace {
    MapSpace space = MapSpace::Native;
    double spacingMm = standardSpacingMm; ///< This is the size of a voxel in the template's space.

    static ParameterTable table();
    bool operator==(const OutputSpace&) const = default;
};

/// Where the runs lie in the template.
struct TemplateRegistration {
    Mapping templateToRun;
    Match match; ///< This is that of the fit to the template.
};

/// Joins the T1's fit to the template with the runs' to the T1.
struct JoinThroughT1 {
    static constexpr const char* label = "register";

    TemplateRegistration operator()(StepContext& context, const T1Registration& t1, const Template& standard,
                                    const TemplateFit& fit) const;
    bool operator==(const JoinThroughT1&) const = default;
};

/// Fits the runs' mean image to the template, for want of a T1. A poor fit is no error here, so that it can be looked
/// at.
struct NormaliseMean {
    static constexpr const char* label = "normalise";
    std::optional<Nudge> start;

    TemplateRegistration operator()(StepContext& context, const AnalysisMask& mask, const Template& standard) const;
    bool operator==(const NormaliseMean&) const = default;
};

/// Works out which voxels of the runs' mask each voxel of the template is interpolated from.
struct PlanNormalisation {
    static constexpr const char* label = "register";
    double spacingMm = standardSpacingMm;

    Normalisation operator()(StepContext& context, const Domain& mask, const Template& standard,
                             const TemplateRegistration& registration) const;
    static Footprint footprintOf(const Normalisation& result) { return {.ownBytes = result.bytes()}; }
    bool operator==(const PlanNormalisation&) const = default;
};

/// Resamples one map to the template.
struct NormaliseMap {
    static constexpr const char* label = "register";
    TestedContrast contrast;

    StatMap operator()(StepContext& context, const StatMap& map, const std::vector<RunFit>& fits,
                       const Normalisation& normalisation) const;
    static Footprint footprintOf(const StatMap& map) { return EvaluateContrast::footprintOf(map); }
    bool operator==(const NormaliseMap&) const = default;
};

} // namespace boldscope
