#pragma once

#include "compute/core/view.hpp"

namespace boldscope {

/// For each pattern (a row of `order` and `signs`), and within each group of n values: out[i] = sign[i] · in[order[i]].
struct SignedPermutation {
    static constexpr const char* name = "signed permutation";
    View<const double> values; ///< one row
    Indices order;
    Indices signs;
    View<double> shuffled; ///< a row per pattern

    void assertValid() const { assert(values.columns % order.columns == 0 && signs.columns == order.columns); }
    Index bytes() const { return values.bytes() + shuffled.bytes(); }
    View<double> result() const { return shuffled; }
};

/// Shuffles that are multiplied with the data together.
constexpr int shuffleTile = 16;

/// Interleaves shuffled designs: tiles[s ÷ 16][value × 16 + s mod 16]. The last tile is filled up with zeros.
struct TileShuffles {
    static constexpr const char* name = "tile shuffles";
    View<const double> shuffled;
    Index weights = 0; ///< This many values at the end of each design are weights, which lose the shuffle's signs.
    Out tiles;

    Index bytes() const { return shuffled.bytes() + tiles.bytes(); }
    Out result() const { return tiles; }
};

/// How the columns of a shuffled design make a statistic. With d their products with a voxel's residuals, it is
/// √Σ d² over the tested columns, or d itself of a single one, over √(total − Σ d² of the nuisance + Σ d² of the
/// surplus). With orthonormal columns, no surplus and a total of 1, that is the partial correlation.
struct ShuffledColumns {
    int tested = 1;
    int nuisance = 0;
    int surplus = 0;
    bool weighted = false; ///< If so, a last column weighs the squared residuals to give the total.

    BOLDSCOPE_SHARED int count() const { return tested + nuisance + surplus + (weighted ? 1 : 0); }
};

/// The statistic of every shuffled design in every voxel.
struct ShuffledFit {
    static constexpr const char* name = "shuffled fits";
    In residuals; ///< of the nuisance model, unit length, and 0 in the padding
    In tiles;
    ShuffledColumns columns;
    bool twoSided = false;
    Out maxima; ///< 1 × (16 × tiles), zeroed; or else
    Out maps;   ///< (16 × tiles) × voxels

    void assertValid() const {
        assert(arePadded(residuals, maps) && maxima.given() != maps.given());
        assert(tiles.columns == columns.count() * residuals.rows * shuffleTile);
    }
    Index bytes() const { return residuals.bytes() + maps.bytes(); }
    Out result() const { return maps.given() ? maps : maxima; }
};

/// Which voxels of a mask touch. Voxels sit in a grid with an empty rim, so a neighbour is a fixed step away.
struct Neighbourhood {
    Indices cells; ///< each voxel's index in that grid
    Indices slots; ///< each cell's voxel, or −1
    Indices steps; ///< ascending, so the first half leads to earlier voxels
};

/// Table knots per unit of √−log(1 − r²), in which both t and z are smooth.
constexpr float heightKnotsPerUnit = 1024;

/// Maps of partial correlations, with the table that turns them into the statistic whose clusters are measured.
struct NullMaps {
    In maps;
    In heights;
    Neighbourhood neighbourhood;
    bool twoSided = false;
};

struct LargestCluster {
    static constexpr const char* name = "largest cluster";
    NullMaps in;
    float correlation = 0; ///< what a voxel must exceed
    float height = 0;      ///< the same threshold as a height; mass is what lies above it
    bool byMass = false;
    Out maxima; ///< 1 × maps, zeroed

    Index bytes() const { return in.maps.bytes(); }
    Out result() const { return maxima; }
};

struct LargestTfce {
    static constexpr const char* name = "largest TFCE";
    NullMaps in;
    Out maxima; ///< 1 × maps, zeroed

    Index bytes() const { return in.maps.bytes(); }
    Out result() const { return maxima; }
};

} // namespace boldscope
