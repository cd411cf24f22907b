#pragma once

#include "compute/core/view.hpp"

// The kernels of a nonlinear registration. A field has three rows: the displacements along x, y and z, in voxels.
namespace boldscope {

/// A segment is this many voxels that follow each other along x. It is a whole number of any processor's vectors.
constexpr int segmentVoxels = 16;
/// No filter reaches farther than this many voxels.
constexpr int mostFilterRadius = 6;

/// A volume's outermost voxels are trusted this far beyond its edge, so that the windows of those just inside are
/// whole.
constexpr float edgeReachVoxels = 3;

/// The part of a grid that kernels work on. They write nothing else, and check no bounds when they read neighbours.
/// So each segment must lie at least `mostFilterRadius` slices from both ends of the grid.
struct Segments {
    Shape shape;    ///< Its rows are whole segments.
    Indices starts; ///< These are the first voxels of the segments. There is an even number of them.

    BOLDSCOPE_SHARED Index voxels() const { return starts.columns * segmentVoxels; }
    /// Returns the index in the grid of the voxel that has this place among those of the segments.
    BOLDSCOPE_SHARED int voxelAt(Index item) const {
        return starts.data[item / segmentVoxels] + static_cast<int>(item % segmentVoxels);
    }
    Index bytes(Index rows) const { return rows * voxels() * Index{sizeof(float)}; }
    bool isValid() const { return shape.x % segmentVoxels == 0 && voxels() % rowPadding == 0; }
};

/// A symmetric filter along one axis. `weights[i]` belongs to both voxels at a distance of i.
struct LineFilter {
    int radius = 0;
    float weights[mostFilterRadius + 1] = {};
};

/// Samples volumes trilinearly at map × (voxel + field). Beyond a volume's edge, its outermost voxels go on.
struct SampleWarped {
    static constexpr const char* name = "warp sampling";
    In volumes;
    Shape from;
    float map[12]; ///< This is the 3 × 4 matrix from the grid's voxels to those of the volumes.
    In field;      ///< It is optional.
    float gain = 1;
    /// A larger result from further than `edgeReachVoxels` beyond the edge becomes NaN, since there the edge has cut
    /// through tissue.
    float mostBeyondEdge = 3e38F;
    Segments part;
    Out sampled;

    void assertValid() const { assert(part.isValid() && from.x > 1 && from.y > 1 && from.z > 1); }
    Index bytes() const { return part.bytes(2 * sampled.rows + field.rows); }
    Out result() const { return sampled; }
};

/// Filters three volumes along one axis.
struct FilterLines {
    static constexpr const char* name = "line filter";
    In volumes;
    int axis = 0;
    LineFilter filter;
    Segments part;
    Out filtered;

    void assertValid() const { assert(part.isValid() && volumes.rows == 3 && volumes.data != filtered.data); }
    Index bytes() const { return part.bytes(6); }
    Out result() const { return filtered; }
};

/// Filters the moving image, its square and its product with the fixed one along x.
struct WindowProducts {
    static constexpr const char* name = "window products";
    In fixed;
    In moving;
    LineFilter window;
    Segments part;
    Out products;

    void assertValid() const { assert(part.isValid() && products.rows == 3); }
    Index bytes() const { return part.bytes(5); }
    Out result() const { return products; }
};

/// Finishes the window's means along z, and gives the direction in which each voxel should move to raise the squared
/// correlation of both images in the window around it. A window that holds a NaN gives no direction.
struct CorrelationForce {
    static constexpr const char* name = "correlation force";
    In fixed;
    In fixedMoments; ///< Its first two rows are the window's means of the fixed image and of its square.
    In moving;
    In products; ///< These come from WindowProducts, and have been filtered along y.
    LineFilter window;
    float noiseVariance = 0; ///< Windows that vary much less than this count for little.
    In pressure;
    float stiffness = 0; ///< This times the gradient of the pressure is added.
    Segments part;
    Out force;

    void assertValid() const { assert(part.isValid() && products.rows == 3 && force.rows == 3); }
    Index bytes() const { return part.bytes(11); }
    Out result() const { return force; }
};

/// Finishes smoothing the force along z, makes a small step of it, composes the field with that, and smooths the field.
struct AdvanceField {
    static constexpr const char* name = "field step";
    In force; ///< It has been filtered along x and y.
    LineFilter smoothing;
    Out history;            ///< It holds running means of the force and of its squared length, and is updated.
    float forceMemory = 0;  ///< This share of the first is kept.
    float lengthMemory = 0; ///< This share of the second is kept.
    float leastForce = 0;   ///< Forces much weaker than this move nothing.
    float stepVoxels = 0;
    In freedom;          ///< It scales each voxel's step, and falls to 0 at the edge of `part`.
    float diffusion = 0; ///< A voxel takes this share of each of its six neighbours' displacements. It is at most 1/6.
    In field;
    Segments part;
    Out advanced;
    Out pressure; ///< It rises with the Jacobian of `field`, and is 0 where that is 1.

    void assertValid() const { assert(part.isValid() && history.rows == 4 && field.data != advanced.data); }
    Index bytes() const { return part.bytes(19); }
    Out result() const { return advanced; }
};

} // namespace boldscope
