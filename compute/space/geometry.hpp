#pragma once

#include "compute/core/view.hpp"
#include "compute/space/space.hpp"

#include <algorithm>
#include <array>

namespace boldscope {

/// A grid of voxels, and where it lies in its space.
struct Geometry {
    Shape shape;
    Transform toWorld = Transform::Identity(); ///< It takes voxel coordinates to millimetres in `space`.
    Space space;

    /// Returns the lengths of a voxel's edges in millimetres.
    Point voxelSize() const { return toWorld.linear().colwise().norm(); }
    /// Returns the volume of a voxel in cubic millimetres.
    double voxelVolume() const { return std::abs(toWorld.linear().determinant()); }
    /// Returns the number of voxels along each axis.
    Point extent() const {
        return {static_cast<double>(shape.x), static_cast<double>(shape.y), static_cast<double>(shape.z)};
    }
    /// Returns the middle of the grid in millimetres.
    Point centre() const { return toWorld * Point(0.5 * (extent() - Point::Ones())); }
    /// Returns the column, row and slice of the voxel with this index.
    Eigen::Vector3i place(Index voxel) const {
        return {static_cast<int>(voxel % shape.x), static_cast<int>(voxel / shape.x % shape.y),
                static_cast<int>(voxel / shape.step(2))};
    }
    /// Returns the centre of a voxel in millimetres.
    Point worldOf(Index voxel) const { return toWorld * place(voxel).cast<double>(); }
    /// Returns the voxel that holds a point given in voxel coordinates, or −1 outside the grid.
    Index nearest(const Point& inVoxels) const {
        const Point shifted = inVoxels.array() + 0.5;
        if (!((shifted.array() >= 0).all() && (shifted.array() < extent().array()).all())) return -1;
        return shape.at(static_cast<Index>(shifted.x()), static_cast<Index>(shifted.y()),
                        static_cast<Index>(shifted.z()));
    }
    /// Interpolates `valueOf(voxel)` trilinearly at a point in voxel coordinates. Outside the grid it gives NaN.
    template <class Value> float interpolate(const Point& inVoxels, const Value& valueOf) const {
        Index corner = 0;
        std::array<Index, 3> step{};
        std::array<float, 3> fraction{};
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            const double last = shape[axis] - 1;
            if (!(inVoxels[axis] >= -0.5 && inVoxels[axis] < last + 0.5)) return NAN;
            const double position = std::clamp(inVoxels[axis], 0.0, last);
            const auto low = static_cast<Index>(position);
            corner += low * shape.step(axis);
            fraction[axis] = static_cast<float>(position - static_cast<double>(low));
            step[axis] = fraction[axis] > 0 ? shape.step(axis) : 0;
        }
        const auto between = [](float a, float b, float share) { return a + share * (b - a); };
        const auto alongX = [&](Index at) { return between(valueOf(at), valueOf(at + step[0]), fraction[0]); };
        const auto alongY = [&](Index at) { return between(alongX(at), alongX(at + step[1]), fraction[1]); };
        return between(alongY(corner), alongY(corner + step[2]), fraction[2]);
    }
    /// Returns the voxel that holds a position, or −1. Throws a SpaceMismatch for a position in another space.
    Index voxelAt(const Position& position) const { return nearest(toWorld.inverse() * position.in(space)); }
    /// Returns the box around all voxels, along the axes of the world.
    Eigen::AlignedBox3d bounds() const {
        return Eigen::AlignedBox3d(Point::Constant(-0.5), Point(extent().array() - 0.5)).transformed(toWorld);
    }
    /// Says whether two headers describe one grid, but for their rounding. It does not compare the spaces.
    bool sameGrid(const Geometry& other) const {
        constexpr double headerRoundingMm = 2e-3;
        return shape == other.shape &&
               (toWorld.matrix() - other.toWorld.matrix()).cwiseAbs().maxCoeff() < headerRoundingMm;
    }
};

} // namespace boldscope
