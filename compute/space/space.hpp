#pragma once

#include <Eigen/Geometry>
#include <stdexcept>
#include <string>

namespace boldscope {

/// Three bare numbers, for arithmetic within one space. What passes from one image to another is a Position.
using Point = Eigen::Vector3d;
/// A bare affine transform. One that leads from a space to another is a Mapping.
using Transform = Eigen::Affine3d;

/// NIfTI's codes for what the world coordinates of a header mean.
enum class WorldCode { Unknown = 0, Scanner = 1, Aligned = 2, Talairach = 3, Mni = 4, Template = 5 };

/// A world of millimetres, in which x points to the subject's right, y forward and z up.
///
/// The same three numbers are different anatomy in a run, in its T1 and in the template. So each file's header defines
/// a space of its own, and what is computed from a file inherits it.
struct Space {
    WorldCode code = WorldCode::Scanner;
    std::string origin; ///< The name of whatever defines the space, which is usually a file.

    /// Returns the space of the template and the atlases.
    static Space standard() { return {.code = WorldCode::Mni, .origin = "MNI"}; }
    /// Says whether coordinates are MNI coordinates, as those of the template or of normalised data are.
    bool isMni() const { return code == WorldCode::Mni; }
    /// Says whether it is known which side is the subject's left.
    bool isOriented() const { return code != WorldCode::Unknown; }
    bool operator==(const Space&) const = default;
};

/// Something was used in another space than its own. This is a fault of the program, never of its input.
class SpaceMismatch : public std::logic_error {
public:
    SpaceMismatch(const Space& given, const Space& expected)
        : std::logic_error("coordinates of '" + given.origin + "' were taken for those of '" + expected.origin + "'") {}
};

/// A place in a head: millimetres, with the space that they count in.
struct Position {
    Point millimetres = Point::Zero();
    Space space;

    /// Returns the millimetres, or throws a SpaceMismatch if they are not those of `expected`.
    const Point& in(const Space& expected) const {
        if (space != expected) throw SpaceMismatch(space, expected);
        return millimetres;
    }
};

} // namespace boldscope
