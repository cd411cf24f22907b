#pragma once

#include "compute/registration/coregistration.hpp"

namespace boldscope {

/// One person's T1 with its scalp, by which the brain is found in other heads.
struct ModelHead {
    const Image& head;
    const Image& brain;    ///< This is the same image, with 0 outside the brain.
    const Domain& inBrain; ///< This is that brain with a margin, on a coarse grid.
};

/// The brain of a T1.
struct ExtractedBrain {
    /// It has the T1's own voxels in a box around the brain. They fade to 0 a little outside it.
    Image image;
    Match match; ///< It leads from the model head to the T1. If it has a flaw, the image is the whole T1.
};

/// Finds the brain in a T1, by warping the model head onto it. A T1 that holds the brain alone keeps all that it has.
ExtractedBrain extractBrain(Backend& backend, const Image& t1, const ModelHead& model);

} // namespace boldscope
