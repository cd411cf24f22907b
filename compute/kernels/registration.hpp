#pragma once

#include "compute/core/view.hpp"

// Volumes here hold NaN wherever they have no data, their outermost voxels included, and have a spare row before and
// after them. Filters therefore run over flat memory with no bounds checks.
namespace boldscope {

constexpr int quadratureRadius = 3;

/// One side of a filter with an even real part and an odd imaginary part.
struct QuadratureTaps {
    float even[quadratureRadius + 1];
    float odd[quadratureRadius + 1];
};

struct QuadratureFilters {
    QuadratureTaps along[3];
};

struct QuadratureFilter {
    static constexpr const char* name = "quadrature filters";
    In volume;
    Shape shape;
    QuadratureFilters filters;
    In weight;     ///< optional, per voxel
    Out responses; ///< real and imaginary part per filter; 0 where the filter reaches past the data

    Index bytes() const { return volume.bytes() + responses.bytes(); }
    Out result() const { return responses; }
};

struct PhaseGradient {
    static constexpr const char* name = "phase gradient";
    In responses;
    Shape shape;
    Out gradients; ///< row 3 × filter + axis, in radians per voxel

    Index bytes() const { return responses.bytes() + gradients.bytes(); }
    Out result() const { return gradients; }
};

/// The monomials 1, x, y, z, x², xy, xz, y², yz, z² of coordinates measured from the grid's centre.
constexpr int quadraticMonomials = 10;
constexpr int linearMonomials = 4;

/// Filters moving volumes, compares their phase with the reference's, and reduces A and h, all in one pass.
struct AMatrix {
    static constexpr const char* name = "A-matrix";
    /// Σ c gᵢgⱼ (packed lower triangle) times ten monomials, Σ c d gᵢ times four, then Σ |r m̄| and Σ |r m̄| cos d.
    static constexpr int quadraticTerms = 6, linearTerms = 3, plainTerms = 2;
    In moving;
    Shape shape;
    QuadratureFilters filters;
    In responses;
    In gradients;
    bool ignorePolarity = false;
    View<double> sums; ///< a row per moving volume

    Index bytes() const { return moving.bytes() + responses.bytes() + gradients.bytes(); }
    View<double> result() const { return sums; }
};

/// The classic form: Σ (cₖgₖ)² times ten monomials, for each axis k.
struct ClassicAMatrix {
    static constexpr const char* name = "classic A-matrix";
    static constexpr int quadraticTerms = 3, linearTerms = 0, plainTerms = 0;
    In certainties;
    In gradients;
    Shape shape;
    View<double> sums;

    Index bytes() const { return certainties.bytes() + gradients.bytes(); }
    View<double> result() const { return sums; }
};

template <class K>
constexpr int sumCount = K::quadraticTerms * quadraticMonomials + K::linearTerms * linearMonomials + K::plainTerms;

} // namespace boldscope
