#pragma once

#include "compute/core/parallel.hpp"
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
    /// Calls `visit(voxel, place)` with the index and the coordinates of each voxel, on several threads.
    template <class Visit> void forVoxels(const Visit& visit) const {
        parallelFor(Index{shape.y} * shape.z, [&](Index row) {
            const Point first = place(row * shape.x).cast<double>();
            for (Index x = 0; x < shape.x; ++x)
                visit(row * shape.x + x, Point(static_cast<double>(x), first.y(), first.z()));
        });
    }
    /// Returns the centre of a voxel in millimetres.
    Point worldOf(Index voxel) const { return toWorld * place(voxel).cast<double>(); }
    /// Returns the voxel that holds a point given in voxel coordinates, or −1 outside the grid.
    Index nearest(const Point& inVoxels) const {
        const double x = inVoxels.x() + 0.5;
        const double y = inVoxels.y() + 0.5;
        const double z = inVoxels.z() + 0.5;
        if (!(x >= 0 && x < shape.x && y >= 0 && y < shape.y && z >= 0 && z < shape.z)) return -1;
        return shape.at(static_cast<Index>(x), static_cast<Index>(y), static_cast<Index>(z));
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
    /// Returns the part of this grid that covers a box of the world. It keeps at least two voxels along each axis.
    Geometry partAround(const Eigen::AlignedBox3d& box) const {
        const Eigen::AlignedBox3d inVoxels = box.transformed(toWorld.inverse());
        const Eigen::Array3d first = inVoxels.min().array().floor().min(extent().array() - 2).max(0);
        const Eigen::Array3i size =
            ((inVoxels.max().array().ceil() + 1).min(extent().array()) - first).max(2).cast<int>();
        return {{size.x(), size.y(), size.z()}, toWorld * Eigen::Translation3d(first.matrix()), space};
    }
    /// Returns a grid with the same axes whose outermost voxel centres are those of this one, and whose voxels are
    /// about `spacingMm` long, unless these are longer.
    Geometry coarsened(double spacingMm) const {
        const Eigen::Array3d span = (extent().array() - 1).max(1);
        const Eigen::Array3d steps = (span * voxelSize().array() / spacingMm).round().max(1).min(span);
        const Eigen::Array3i size = steps.cast<int>() + 1;
        return {{size.x(), size.y(), size.z()}, toWorld * Eigen::Scaling(Point(span / steps)), space};
    }
    /// Says whether two headers describe one grid, but for their rounding. It does not compare the spaces.
    bool sameGrid(const Geometry& other) const {
        constexpr double headerRoundingMm = 2e-3;
        return shape == other.shape &&
               (toWorld.matrix() - other.toWorld.matrix()).cwiseAbs().maxCoeff() < headerRoundingMm;
    }
};

} // namespace boldscope
