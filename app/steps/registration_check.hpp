#pragma once

#include "app/engine/fact.hpp"
#include "app/engine/shared.hpp"
#include "compute/registration/coregistration.hpp"

namespace boldscope {

/// What a registration joins.
enum class Link { RunToT1, T1ToTemplate, RunToTemplate };

/// Returns what users see a registration called.
const char* titleOf(Link link);
/// Returns the figures that a registration is judged by, in words.
std::string figuresOf(const Match& match);
/// Returns why a registration cannot be used and what to do about it, or an empty string if it can.
std::string failureOf(Link link, const Match& match);
/// Returns the note that an analysis makes of a registration. It is a warning if that has a flaw.
Fact factOf(Link link, const Match& match);

/// An image, and the way to it from the space in which it is drawn.
struct PlacedImage {
    Shared<Image> image;
    Mapping fromScene = Mapping();
};

/// One registration, with what it takes to check it by eye.
struct RegistrationCheck {
    Link link;
    Match match;
    PlacedImage moved;  ///< This is the image that the title names first.
    PlacedImage target; ///< This is the other.
    /// This is the probability of white matter in the target. Its image is null where that is not known.
    PlacedImage whiteMatter;
    Eigen::AlignedBox3d brain;

    /// Says whether coordinates may be taken from it.
    bool isGood() const { return match.flaw == Flaw::None; }
};

} // namespace boldscope
