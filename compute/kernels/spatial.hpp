#pragma once

#include "compute/core/view.hpp"

namespace boldscope {

/// Separable convolution within a mask; the result holds the mask's voxels only. `smoothed` may overlay `volumes`.
struct Smooth {
    static constexpr const char* name = "smooth";
    In volumes;
    bool packed = false; ///< whether `volumes` also holds the mask's voxels only
    Shape shape;
    Indices voxels; ///< the grid index of each voxel of the mask, ascending
    Indices slots;  ///< for each grid index, its place in `voxels` or −1
    In taps[3];     ///< per axis, an odd number; always on the host
    In gain;        ///< per voxel of the mask
    Out smoothed;

    void assertValid() const {
        assert(arePadded(volumes, gain, smoothed) && slots.columns == shape.voxels());
        assert(taps[0].columns % 2 == 1 && taps[1].columns % 2 == 1 && taps[2].columns % 2 == 1);
    }
    Index bytes() const { return 2 * smoothed.bytes(); }
    Out result() const { return smoothed; }
};

/// Cubic B-spline sampling of scans through affine maps. `resampled` may overlay `volumes` if `scans` is absent.
struct Resample {
    static constexpr const char* name = "resample";
    In volumes;
    Shape from;
    Indices scans;    ///< optional: the row of `volumes` for each map
    In maps;          ///< a row of 12 per output: the 3 × 4 matrix from its voxels to the source's
    In prefilter;     ///< the taps that make the spline interpolate; without them it also smooths, σ = 0.58 voxels
    float margin = 0; ///< how far inside the outermost voxel centres a point must lie; negative to allow beyond
    float outside = 0;
    Shape to;
    Out resampled;

    void assertValid() const {
        assert(arePadded(volumes, resampled) && volumes.columns == from.voxels() && resampled.columns == to.voxels());
        assert(volumes.data != resampled.data || !scans.given());
    }
    Index bytes() const { return 2 * resampled.bytes(); }
    Out result() const { return resampled; }
};

/// Averages blocks of `factor` voxels.
struct Shrink {
    static constexpr const char* name = "shrink";
    In volumes;
    Shape from;
    Shape factor;
    Shape to;
    Out shrunk;

    Index bytes() const { return volumes.bytes() + shrunk.bytes(); }
    Out result() const { return shrunk; }
};

/// windows[i][j × width + k] = image[(yᵢ + j) mod rows][(xᵢ + k) mod columns].
struct GatherWindows {
    static constexpr const char* name = "window gather";
    In image;
    Indices origins; ///< rows: x, y; none negative
    int width = 0;
    int height = 0;
    Out windows;

    Index bytes() const { return 2 * windows.bytes(); }
    Out result() const { return windows; }
};

/// The dot product of each series with those of some other voxels.
struct NeighbourProducts {
    static constexpr const char* name = "neighbour products";
    In series;
    Indices neighbours; ///< a row per direction, and a column per voxel
    Out products;

    void assertValid() const { assert(neighbours.rows == products.rows && neighbours.columns == series.columns); }
    Index bytes() const { return series.bytes(); }
    Out result() const { return products; }
};

} // namespace boldscope
