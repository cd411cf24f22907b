#pragma once

#include "app/steps/analysis_mask.hpp"
#include "app/steps/normalise_t1.hpp"

namespace boldscope {

/// A start for a registration that the user has made by hand: a shift in millimetres, and then turns in degrees.
struct Nudge {
    std::array<double, 6> values{};

    /// Returns it as a transform that turns about `centre`.
    Transform about(const Point& centre) const;
    bool operator==(const Nudge&) const = default;
};

/// Throws an InputError, which `parameter` cures, if a mean image cannot be registered to anatomy at all.
void requireRegistrable(const Image& mean, const char* parameter);

/// Where the runs lie in the subject's T1.
struct T1Registration {
    Mapping t1ToRun;
    Match match;
};

/// Registers the runs' mean image rigidly to the subject's T1. A poor fit is no error here, so that it can be looked
/// at.
struct RegisterT1 {
    static constexpr const char* label = "register";
    std::optional<Nudge> start;

    T1Registration operator()(StepContext& context, const AnalysisMask& mask, const ExtractedBrain& brain) const;
    static ParameterTable table();
    bool operator==(const RegisterT1&) const = default;
};

} // namespace boldscope
