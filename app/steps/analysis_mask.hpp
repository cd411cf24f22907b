#pragma once

#include "app/engine/step.hpp"
#include "app/io/nifti_header.hpp"
#include "app/steps/parameter.hpp"
#include "compute/space/domain.hpp"

#include <fmt/core.h>

// What the steps that mask runs and maps have in common.
namespace boldscope {

/// The voxels that are analysed, and what they look like.
struct AnalysisMask {
    Domain domain;
    Shared<Image> mean;       ///< For maps, which have no mean image, it shows the mask itself.
    Shared<Image> tsnr;       ///< For runs, it is the mean over the standard deviation, before smoothing.
    bool hasBaseline = false; ///< If so, effects can be given in percent.
    bool isUsers = false;     ///< If so, the domain may be any small region, and need not be the brain.

    /// Returns the memory that it takes.
    Footprint footprint() const;
};

/// The user's choice of voxels.
struct MaskOptions {
    std::string file; ///< If it is empty, the mask is computed from the data.

    /// Reads the file, and returns the voxels of `grid` at which it is not 0. Its header alone says where it lies.
    Domain read(Sources& sources, const Geometry& grid, HeaderForm form) const;
    /// Notes the size of a finished mask. Throws an InputError if it is empty.
    void noteSize(const Domain& domain, const std::string& computedFrom, Facts& facts) const;
    static ParameterTable table();
    bool operator==(const MaskOptions&) const = default;
};

/// Removes the voxels that fail a test, and notes how many they were and why.
template <class Test> void leaveOut(Domain& domain, const char* reason, const Test& fails, Facts& facts) {
    if (const auto count = std::erase_if(domain.voxels, fails); count > 0)
        facts.push_back({"Left out", fmt::format("{} voxels", count), reason});
}

} // namespace boldscope
