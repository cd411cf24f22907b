#pragma once

#include "app/engine/step.hpp"
#include "app/io/standard_space.hpp"
#include "app/steps/parameter.hpp"
#include "compute/anatomy/brain_extraction.hpp"

namespace boldscope {

/// A brain that others are brought to.
struct Template {
    std::string label;  ///< The names of files in its space say this after "space-".
    NiftiHeader header; ///< This is that of its file, in the space of `brain`.
    Shared<Image> brain;
    Shared<Domain> mask; ///< This is its `templateMask` at the usual spacing.
    Shared<Image> grey;  ///< This and `white` are probabilities on the grid of `brain`. Both may be null.
    Shared<Image> white;
    bool isInstalled = false;
};

/// Returns why an image on this grid cannot be matched with anatomy whatever it holds, or nothing if it can.
std::optional<std::string> whyNotAnatomical(const Geometry& grid);

/// Finds the brain in a T1, with Colin 27 as the model of a head.
ExtractedBrain brainIn(StepContext& context, const Image& t1);

/// Reads the template. One with a skull is cut down to its brain: by TemplateFlow's mask if that lies beside it.
struct ReadTemplate {
    static constexpr const char* label = "register";
    std::string file; ///< If it is empty, the installed template is used.

    Template operator()(StepContext& context, HeaderForm form) const;
    static Footprint footprintOf(const Template& result);
    static ParameterTable table();
    bool operator==(const ReadTemplate&) const = default;
};

} // namespace boldscope
