#pragma once

#include "compute/core/buffer.hpp"
#include "compute/space/geometry.hpp"

namespace boldscope {

/// Displacements on a grid of cubic voxels that lies along the axes of its world.
struct WarpField {
    Geometry grid;
    Buffer<float> shifts; ///< Its rows are the displacements along x, y and z, in voxels.
    int rim = 0;          ///< This many voxels at each edge of the grid hold nothing.
};

/// A smooth, invertible displacement of the points of one space.
class Warp {
public:
    /// Takes fields on the host, the finest first. A point is moved by the first that reaches it, and beyond the last
    /// not at all. So each must agree at its rim with the next.
    explicit Warp(const std::vector<WarpField>& fields);

    /// Returns where a point goes, in millimetres.
    Point operator()(const Point& point) const;
    /// Returns the point that goes to this one.
    Point sourceOf(const Point& point) const;
    /// Returns the factor by which the warp changes volumes at a point. It is not positive where the warp folds.
    double jacobianAt(const Point& point) const;
    /// Returns the size of its fields.
    Index bytes() const;

private:
    /// A point or a shift with a spare lane, so that all three numbers go through one instruction.
    using Lanes = Eigen::Array4f;

    /// A field, laid out for looking up single points.
    struct Level {
        Shape shape;
        Buffer<float> shifts; ///< Its one row has three millimetres for each voxel, and a spare number at its end.
        Lanes origin;
        Lanes first; ///< This and `end` bound the voxels inside the rim.
        Lanes end;
        float voxelsPerMm;
    };

    /// Interpolates the shift at a point, and its derivatives along the three axes if `slopes` is given.
    Lanes shiftAt(const Lanes& point, std::array<Lanes, 3>* slopes = nullptr) const;

    std::vector<Level> levels_;
};

} // namespace boldscope
