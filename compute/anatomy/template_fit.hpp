#pragma once

#include "compute/registration/coregistration.hpp"
#include "compute/space/warp.hpp"

namespace boldscope {

/// Where one person's brain lies in a template.
struct TemplateFit {
    Match match;                      ///< This is the affine part, with the flaw of the whole if it has one.
    std::shared_ptr<const Warp> warp; ///< It is null if the affine part has a flaw.

    /// Returns the route from the template's millimetres to those of the person's image.
    Route route() const { return warp ? Route(warp).then(match.transform) : match.transform; }
};

/// Fits a T1 that holds only a brain to a template's, down to the folds of the cortex. What is NaN does not count.
/// `start` saves the search, if the place is roughly known.
TemplateFit fitT1ToTemplate(Backend& backend, const Image& standard, const Domain& inStandard, const Image& brain,
                            const std::optional<Transform>& start);

/// Fits a run's mean image to a template. It has too little detail for more than the outline and the ventricles.
TemplateFit fitMeanToTemplate(Backend& backend, const Image& standard, const Domain& inStandard, const Image& mean,
                              const std::optional<Transform>& start);

} // namespace boldscope
