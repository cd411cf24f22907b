#pragma once

#include "compute/space/space.hpp"

#include <memory>
#include <vector>

namespace boldscope {

class Warp;

/// A bare function from millimetres to millimetres or voxels, which may bend. It is what loops over many voxels take
/// from a Mapping, once the spaces have been checked.
class Route {
public:
    /// Makes the route that is one affine transform.
    Route(Transform affine = Transform::Identity()) : first_(std::move(affine)) {}
    /// Makes the route that is one warp.
    explicit Route(std::shared_ptr<const Warp> warp) : bends_{{.warp = std::move(warp)}} {}

    /// Returns where a point goes.
    Point operator()(const Point& point) const {
        return bends_.empty() ? through(first_, point) : bent(through(first_, point));
    }
    /// Returns the route that leads back.
    Route inverse() const;
    /// Returns this route followed by another.
    Route then(const Route& next) const;
    /// Says whether it has no warp.
    bool isAffine() const { return bends_.empty(); }
    /// Returns what is left of it without its warps.
    Transform affinePart() const;

private:
    /// A warp or its inverse, and the transform that follows it.
    struct Bend {
        std::shared_ptr<const Warp> warp;
        bool backwards = false;
        Transform after = Transform::Identity();
    };

    /// Eigen's own product goes through a vector of four in memory, and takes several times as long.
    [[gnu::always_inline]] static Point through(const Transform& m, const Point& at) {
        const auto row = [&](int i) { return m(i, 0) * at.x() + m(i, 1) * at.y() + m(i, 2) * at.z() + m(i, 3); };
        return {row(0), row(1), row(2)};
    }
    Point bent(Point point) const;

    Transform first_ = Transform::Identity();
    std::vector<Bend> bends_;
};

/// Takes the positions of one space to the same anatomy in another. It is the only way between two spaces.
class Mapping {
public:
    /// Makes the mapping that leaves the positions of a space as they are.
    explicit Mapping(const Space& space = {}) : Mapping(space, space, {}) {}
    /// Makes the mapping that a registration has found.
    Mapping(Space from, Space to, Route route);

    /// Takes two headers at their word that equal millimetres are the same anatomy. Nothing checks this, so it is for
    /// images that the user says belong together, and for two spaces that are both MNI.
    static Mapping byHeaders(const Space& from, const Space& to) { return {from, to, {}}; }

    /// Returns the space whose positions it takes.
    const Space& from() const { return from_; }
    /// Returns the space whose positions it gives.
    const Space& to() const { return to_; }

    /// Maps a position. Throws a SpaceMismatch unless it is in the space `from()`.
    Position operator()(const Position& position) const { return {route_(position.in(from_)), to_}; }
    /// Returns the mapping that leads back.
    Mapping inverse() const { return {to_, from_, route_.inverse()}; }
    /// Returns this mapping followed by another. Throws a SpaceMismatch unless that starts where this one ends.
    Mapping then(const Mapping& next) const { return {from_, next.to_, route_.then(next.route(to_, next.to_))}; }
    /// Returns the bare function, for loops over many voxels. The caller says which spaces it means to join, and gets a
    /// SpaceMismatch if this mapping joins others.
    const Route& route(const Space& from, const Space& to) const;

private:
    Space from_;
    Space to_;
    Route route_;
};

} // namespace boldscope
