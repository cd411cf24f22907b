#pragma once

#include "compute/core/buffer.hpp"

#include <Eigen/Geometry>
#include <vector>

namespace boldscope {

using Point = Eigen::Vector3d;
using Transform = Eigen::Affine3d;

/// NIfTI's codes for what world coordinates mean.
enum class Space { Unknown = 0, Scanner = 1, Aligned = 2, Talairach = 3, Mni = 4, Template = 5 };

/// A voxel grid in world millimetres: x to the subject's right, y forward, z up.
struct Geometry {
    Shape shape;
    Transform toWorld = Transform::Identity();
    Space space = Space::Scanner;

    Point voxelSize() const { return toWorld.linear().colwise().norm(); }
    double voxelVolume() const { return std::abs(toWorld.linear().determinant()); }
    Point extent() const {
        return {static_cast<double>(shape.x), static_cast<double>(shape.y), static_cast<double>(shape.z)};
    }
    Point centre() const { return toWorld * Point(0.5 * (extent() - Point::Ones())); }
    Eigen::Vector3i place(Index voxel) const {
        return {static_cast<int>(voxel % shape.x), static_cast<int>(voxel / shape.x % shape.y),
                static_cast<int>(voxel / shape.step(2))};
    }
    Point worldOf(Index voxel) const { return toWorld * place(voxel).cast<double>(); }
    /// The voxel that holds a point given in voxel coordinates, or −1.
    Index nearest(const Point& inVoxels) const {
        const Point shifted = inVoxels.array() + 0.5;
        if (!((shifted.array() >= 0).all() && (shifted.array() < extent().array()).all())) return -1;
        return shape.at(static_cast<Index>(shifted.x()), static_cast<Index>(shifted.y()),
                        static_cast<Index>(shifted.z()));
    }
    /// Trilinear in `valueOf(voxel)`, at a point in voxel coordinates; NaN outside the grid.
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
    Index voxelAt(const Point& world) const { return nearest(toWorld.inverse() * world); }
    /// The world-aligned box around all voxels.
    Eigen::AlignedBox3d bounds() const {
        return Eigen::AlignedBox3d(Point::Constant(-0.5), Point(extent().array() - 0.5)).transformed(toWorld);
    }
    /// Equal but for the rounding of headers.
    bool sameGrid(const Geometry& other) const {
        return shape == other.shape && (toWorld.matrix() - other.toWorld.matrix()).cwiseAbs().maxCoeff() < 2e-3;
    }
};

/// One volume on the host.
struct Image {
    Geometry geometry;
    std::vector<float> values;

    float sample(const Point& inVoxels) const {
        return geometry.interpolate(inVoxels, [this](Index voxel) { return values[voxel]; });
    }
    /// The image on another grid, by world coordinates and nearest neighbour; 0 outside.
    Image onGrid(const Geometry& grid) const;
};

/// Volumes in a back end's memory, a row each.
struct Volumes {
    Geometry geometry;
    Buffer<float> scans;
};

/// Some voxels of a grid. Maps and series hold these voxels only, in this order.
struct Mask {
    Geometry geometry;
    std::vector<int> voxels; ///< ascending

    Index size() const { return std::ssize(voxels); }
    /// For each voxel of the grid, its place in the mask or −1.
    std::vector<int> slots() const;
    Index slotAt(const Point& world) const;
    /// The world-aligned box around the voxels, with a margin.
    Eigen::AlignedBox3d bounds() const;
    Image unpack(std::span<const float> values, float outside = 0) const;
    /// 1 in the mask, and 0 outside.
    Image filled() const { return unpack(std::vector<float>(voxels.size(), 1)); }
    std::vector<float> pack(std::span<const float> volume) const;

    template <class Test> static Mask where(const Geometry& geometry, const Test& test) {
        Mask mask{geometry, {}};
        for (int voxel = 0; voxel < geometry.shape.voxels(); ++voxel) {
            if (test(voxel)) mask.voxels.push_back(voxel);
        }
        return mask;
    }
};

} // namespace boldscope
