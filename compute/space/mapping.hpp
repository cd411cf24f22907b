#pragma once

#include "compute/space/space.hpp"

namespace boldscope {

/// Takes the positions of one space to the same anatomy in another. It is the only way between two spaces.
class Mapping {
public:
    /// Makes the mapping that leaves the positions of a space as they are.
    explicit Mapping(const Space& space = {}) : Mapping(space, space, Transform::Identity()) {}
    /// Makes the mapping that a registration has found.
    Mapping(Space from, Space to, Transform affine);

    /// Takes two headers at their word that equal millimetres are the same anatomy. Nothing checks this, so it is for
    /// images that the user says belong together, and for two spaces that are both MNI.
    static Mapping byHeaders(const Space& from, const Space& to) { return {from, to, Transform::Identity()}; }

    /// Returns the space whose positions it takes.
    const Space& from() const { return from_; }
    /// Returns the space whose positions it gives.
    const Space& to() const { return to_; }

    /// Maps a position. Throws a SpaceMismatch unless it is in the space `from()`.
    Position operator()(const Position& position) const { return {affine_ * position.in(from_), to_}; }
    /// Returns the mapping that leads back.
    Mapping inverse() const { return {to_, from_, affine_.inverse()}; }
    /// Returns this mapping followed by another. Throws a SpaceMismatch unless that starts where this one ends.
    Mapping then(const Mapping& next) const;
    /// Returns the matrix, for loops over many voxels. The caller says which spaces it means to join, and gets a
    /// SpaceMismatch if this mapping joins others.
    const Transform& affine(const Space& from, const Space& to) const;

private:
    Space from_;
    Space to_;
    Transform affine_;
};

} // namespace boldscope
