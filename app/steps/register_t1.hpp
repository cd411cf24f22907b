#pragma once

#include "app/steps/analysis_mask.hpp"
#include "compute/registration/coregistration.hpp"

namespace boldscope {

/// One registration, with both images placed in the same space so that it can be checked by eye.
struct RegistrationCheck {
    std::string title;
    Shared<Image> target;
    Shared<Image> moved;
    Eigen::AlignedBox3d brain;
    double agreement = 0;
    bool good = false;

    /// Judges an alignment, and notes how well it agrees.
    void judge(const Alignment& found, const Coregistration& options, Facts& facts);
    /// Returns what to tell the user of a fit that is not good.
    std::string failure() const;
};

/// A start for a registration that the user has made by hand: a shift in millimetres, and then turns in degrees.
struct Nudge {
    std::array<double, 6> values{};

    /// Returns it as a transform that turns about `centre`.
    Transform about(const Point& centre) const;
    bool operator==(const Nudge&) const = default;
};

/// Throws an InputError, which `parameter` cures, if a mean image cannot be registered to anatomy at all.
void requireRegistrable(const Image& mean, const char* parameter);

/// The subject's T1, and where the runs lie in it.
struct T1Registration {
    Shared<Image> t1; ///< It is in its own space. The check's target is the same image in the space of the runs.
    Mapping t1ToRun;
    RegistrationCheck check;
};

/// Registers the runs' mean image rigidly to the subject's T1. A poor fit is no error here, so that it can be looked
/// at.
struct RegisterT1 {
    static constexpr const char* label = "register";
    std::string file;
    std::optional<Nudge> start;

    T1Registration operator()(StepContext& context, const AnalysisMask& mask, HeaderForm form) const;
    static Footprint footprintOf(const T1Registration& result) {
        return Footprint().add(result.t1->values, result.check.target->values);
    }
    static ParameterTable table();
    bool operator==(const RegisterT1&) const = default;
};

} // namespace boldscope
