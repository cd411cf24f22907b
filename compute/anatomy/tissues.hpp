#pragma once

#include "compute/space/image.hpp"

namespace boldscope {

/// The tissues that a T1 tells apart, from dark to bright.
enum class Tissue { Fluid, Grey, White };
constexpr int tissueCount = 3;

/// What a template knows of where tissues are. All images are on one grid.
struct TissuePriors {
    const Image& brain; ///< It is above 0 in the brain.
    const Image* grey;  ///< This and `white` are probabilities. If they are null, brightness alone decides.
    const Image* white;
};

/// A T1's brain, on a part of its own grid.
struct Tissues {
    std::array<Image, tissueCount> probabilities; ///< They sum to 1 in the brain, and are 0 outside.
    Image corrected;                              ///< This is the T1 without its bias field, and 0 outside the brain.

    /// Returns the probability of one tissue.
    const Image& of(Tissue tissue) const { return probabilities.at(static_cast<std::size_t>(tissue)); }
    /// Returns an image that is 1 in the brain and 0 outside.
    Image mask() const;
};

/// Estimates the bias field and the tissues of a T1 together (Van Leemput et al. 1999, IEEE TMI 18:885). Each tissue
/// has a Gaussian brightness, and the field's logarithm is a polynomial. The brain is what `toTemplate` takes into the
/// template's. Where the `lesion`, which may be null, is not 0, voxels are classified but do not shape the model.
Tissues segment(const Image& t1, const Mapping& toTemplate, const TissuePriors& priors, const Image* lesion);

} // namespace boldscope
