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
    std::vector<std::string> files; ///< A voxel must lie in all of them. Without any, the mask is computed.

    /// Reads the files, and removes the voxels at which one is 0. `toFiles` leads from the domain's space to theirs;
    /// without it, their headers alone say where they lie. Returns how many voxels each file has on the grid.
    std::vector<Index> cut(Domain& domain, Sources& sources, HeaderForm form,
                           const std::optional<Mapping>& toFiles = {}) const;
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
