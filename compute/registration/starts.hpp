#pragma once

#include "compute/space/image.hpp"

namespace boldscope {

/// Returns the transform that turns about x, y and z through `centre`, in that order, and then shifts.
Transform rigidTransform(const Point& shiftMm, const Point& turnDegrees, const Point& centre);

/// Returns the centre of the top of a head, where the brain is, however much neck the image has.
Point crownCentre(const Image& image);

/// Makes the transforms from which a registration is tried. Each takes the centre of the reference's brain to, or near,
/// that of the other image's head. `size` is that head's size in relation to the reference's.
struct Starts {
    Point brain;
    Point head;

    /// Returns starts that are shifted by up to `reachMm`, and a little turned.
    std::vector<Transform> nearby(double size, double reachMm) const;
    /// Returns the head in the other 23 of its positions along the axes, which only a wrong header would give.
    std::vector<Transform> turned(double size) const;
    /// Returns starts that put the middle of a slab all over the head.
    std::vector<Transform> everywhere() const;

private:
    Transform at(const Point& shiftMm, const Point& turnDegrees, double size) const;
};

} // namespace boldscope
