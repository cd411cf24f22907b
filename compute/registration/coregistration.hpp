#pragma once

#include "compute/core/backend.hpp"
#include "compute/space/domain.hpp"

#include <optional>

namespace boldscope {

/// Says how two unlike images are to be registered.
struct Coregistration {
    bool affine = false;         ///< If not, the transform is rigid.
    bool ignorePolarity = false; ///< This is for images in which one is bright where the other is dark.
    /// Where to start from. Without it, a coarse search tries the headers' positions and many others.
    std::optional<Transform> start;
};

/// Why coordinates must not be taken from a registration.
enum class Flaw {
    None,
    PoorMatch,  ///< The images agree too little.
    Ambiguous,  ///< They agree about as well in another place.
    Turned,     ///< They agree best when one is turned far from what its header says.
    OddSize,    ///< One had to be stretched beyond what heads differ by.
    PartOfHead, ///< The moving image holds too little of the brain to tell its size.
    Folded      ///< A warp turns space inside out.
};

/// The result of a registration, and all that it is judged by.
struct Match {
    /// It takes a point's millimetres in the reference to those of the same anatomy in the moving image.
    Transform transform = Transform::Identity();
    double agreement = 0;     ///< See Alignment.
    double detail = 0;        ///< See DetailMatch.
    double rival = 0;         ///< The best other place scored this share of this one's score.
    double coverage = 1;      ///< This share of the reference's brain lies in the moving image's field of view.
    bool keptHeaders = false; ///< If so, the headers roughly fit, and the images have too little detail to do better.
    Flaw flaw = Flaw::None;
};

/// Registers an image, which may have skull and neck or another contrast, to the `brain` of a reference, and judges the
/// result. For a rigid transform, that brain may be a thin slab.
Match coregister(Backend& backend, const Image& reference, const Domain& brain, const Image& moving,
                 const Coregistration& options);

} // namespace boldscope
