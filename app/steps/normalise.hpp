#pragma once

#include "app/io/standard_space.hpp"
#include "app/steps/fit.hpp"
#include "app/steps/register_t1.hpp"
#include "compute/registration/normalisation.hpp"

// The steps that bring maps to MNI space.
namespace boldscope {

/// What the names of files in the template's space say after "space-".
inline constexpr const char* templateSpaceLabel = "MNI";

/// The spaces that maps can be made in.
enum class MapSpace { Native, Mni };

/// Where the runs lie in the template.
struct TemplateRegistration {
    Mapping templateToRun;
    Domain brain;            ///< This is the template's brain, at the spacing that the maps will have.
    RegistrationCheck check; ///< Its target is the template, which also serves as the underlay.
};

/// Registers the subject's T1 affinely to the template, or without a T1 the runs' mean image. A poor fit is no error
/// here, so that it can be looked at.
struct RegisterTemplate {
    static constexpr const char* label = "register";
    MapSpace space = MapSpace::Native; ///< Workflows take this step only for `Mni`.
    std::string file;                  ///< If it is empty, the installed template is used.
    double spacingMm = standardSpacingMm;

    /// `start` is used only without a T1.
    TemplateRegistration operator()(StepContext& context, const AnalysisMask& mask, const T1Registration* t1,
                                    const std::optional<Nudge>& start, HeaderForm form) const;
    static Footprint footprintOf(const TemplateRegistration& result) {
        return Footprint().add(result.brain.voxels, result.check.moved->values);
    }
    static ParameterTable table();
    bool operator==(const RegisterTemplate&) const = default;
};

/// Works out which voxels of the runs' mask each voxel of the template is interpolated from.
struct PlanNormalisation {
    static constexpr const char* label = "register";

    Normalisation operator()(StepContext& context, const Domain& mask, const TemplateRegistration& registration) const;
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
