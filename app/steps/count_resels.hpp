#pragma once

#include "app/engine/step.hpp"
#include "app/steps/fit.hpp"
#include "compute/inference/random_field.hpp"

// The steps that give a random-field threshold the size of its search region.
namespace boldscope {

/// Measures the smoothness of a contrast's noise, and counts the mask's resels. An affine mapping does not change them,
/// so they are counted where the smoothness is measured, also for maps in MNI space.
struct MeasureResels {
    static constexpr const char* label = "smoothness";
    TestedContrast contrast;
    double dof = 0;      ///< These are the map's degrees of freedom.
    double coverage = 1; ///< The maps cover this share of the mask's volume.

    Resels operator()(StepContext& context, const std::vector<RunFit>& fits, const Domain& mask) const;
    bool operator==(const MeasureResels&) const = default;
};

/// Counts the mask's resels for a map whose residuals are not at hand. Throws an InputError without a smoothness.
struct AssumeResels {
    static constexpr const char* label = "smoothness";
    std::optional<double> fwhmMm;

    Resels operator()(StepContext& context, const Domain& mask) const;
    static ParameterTable table();
    bool operator==(const AssumeResels&) const = default;
};

} // namespace boldscope
