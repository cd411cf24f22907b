#pragma once

#include "compute/core/view.hpp"

// All of these work on each series minus its first value, or float32 would cancel. A censored scan must hold a copy
// of the first scan and a zero row in the basis: it then adds nothing anywhere.
namespace boldscope {

/// Projects every series on the columns of `basis`. The first `rank` of them are orthonormal and span the design; a
/// caller that wants only the projections and the mean may give any columns.
struct FitOls {
    static constexpr const char* name = "least squares";
    In series;
    In basis;         ///< scans × columns
    In constantShare; ///< 1 × rank: the combination of columns that is a constant 1; if absent, nothing is centred
    int rank = 0;
    float scans = 0; ///< not counting the censored
    float dof = 0;
    Out projections;
    Out residualSquares;
    Out mean;
    Out lastT;      ///< optional: t of the design's last basis column
    Out lagProduct; ///< optional: Σ y[t] y[t − 1]

    void assertValid() const {
        assert(arePadded(series, projections, residualSquares, mean, lastT, lagProduct));
        assert(basis.rows == series.rows && rank <= basis.columns && projections.rows == basis.columns);
    }
    Index bytes() const { return series.bytes() + projections.bytes(); }
    Out result() const { return residualSquares; }
};

/// Filters and lag products are worked on this many lags at a time.
constexpr int lagBlock = 12;

/// A causal filter whose taps may differ from scan to scan.
struct FilterTables {
    In taps; ///< (order + 1) × scans: row k weighs the scan that lies k earlier
    /// There is a row for each stretch of `rowPadding` scans. If they all have the same taps and a first tap of 1, it
    /// holds the other taps, in whole lag blocks, and then a 1. Otherwise it is 0.
    In steady;
};

/// The residuals of a fit, which kernels form on their way through a series and never store unless asked.
struct FitResiduals {
    In series;
    In basisRows;        ///< optional, columns × scans: the fit is their sum, weighted by the projections
    In projections;      ///< columns × voxels
    FilterTables filter; ///< optional: it is applied to the residuals
    bool centred = false;

    void assertValid() const {
        assert(arePadded(series, basisRows, projections, filter.taps) && basisRows.rows == projections.rows);
        assert(!filter.taps.given() || filter.steady.columns == roundUp(filter.taps.rows - 1, lagBlock) + 1);
    }
};

/// Writes residuals. If there are fewer rows for them than scans, the first scans are left out.
struct Residuals {
    static constexpr const char* name = "residuals";
    FitResiduals in;
    In lagWeight;     ///< optional: each residual gets this much of the one before it
    In mean;          ///< if given, residuals are in percent of it
    float length = 0; ///< if not 0, each series is scaled to this Euclidean length
    Out residuals;    ///< it may be the series itself

    void assertValid() const {
        in.assertValid();
        assert(arePadded(lagWeight, mean, residuals) && residuals.rows <= in.series.rows);
    }
    Index bytes() const { return in.series.bytes() + residuals.bytes(); }
    Out result() const { return residuals; }
};

/// Row k of `products` is Σ e[t] e[t − k] of the residuals e.
struct LagProducts {
    static constexpr const char* name = "residual lag products";
    FitResiduals in;
    Out products;

    void assertValid() const {
        in.assertValid();
        assert(arePadded(products));
    }
    Index bytes() const { return in.series.bytes() + in.projections.bytes() + products.bytes(); }
    Out result() const { return products.slice(0, 1); }
};

/// Sums the squared residuals of each group of rows.
struct GroupSquares {
    static constexpr const char* name = "group variances";
    FitResiduals in;
    Indices groups; ///< 1 × rows, and 0 in the padding
    Out squares;    ///< a row per group

    void assertValid() const {
        in.assertValid();
        assert(arePadded(groups, squares) && groups.columns == in.series.rows);
    }
    Index bytes() const { return in.series.bytes() + squares.bytes(); }
    Out result() const { return squares; }
};

/// Estimates each voxel's AR(1) noise and refits under it, by algebra alone. It follows a least-squares pass over
/// [B, SB], where S sums a scan's two neighbours, and the orthonormal basis B is turned so that BᵀSB is diagonal.
struct FitAr1 {
    static constexpr const char* name = "AR(1) fit";
    In series;
    In projections; ///< on B, and then on SB
    In residualSquares;
    In lagProduct;
    In spectrum;   ///< a row per column of B: its entry of BᵀSB less 2, its first scan and its last
    In correction; ///< 2 × 2: from the residuals' autocovariance to the noise's
    Out lagWeight; ///< a, where e[t] + a e[t − 1] is white
    Out estimates;
    Out whitenedSquares;

    void assertValid() const { assert(projections.rows == 2 * spectrum.rows && estimates.rows == spectrum.rows); }
    Index bytes() const { return projections.bytes() + estimates.bytes(); }
    Out result() const { return whitenedSquares; }
};

/// Adds one run's share to the effects of a contrast's rows.
struct AddEffect {
    static constexpr const char* name = "contrast";
    In estimates;
    In mean;    ///< if given, effects are in percent of it
    In offset;  ///< what was subtracted from each series
    In weights; ///< a row per contrast row: a weight per estimate, and then the offset's
    Out effect;

    void assertValid() const { assert(weights.columns == estimates.rows + 1 && weights.rows == effect.rows); }
    Index bytes() const { return estimates.bytes() + effect.bytes(); }
    Out result() const { return effect; }
};

/// Adds one run's share to the covariances of those effects. Each row's variance is a weighted sum of lag products.
struct AddCovariance {
    static constexpr const char* name = "contrast variance";
    In products;
    In mean;        ///< if given, effects are in percent of it
    In lagWeights;  ///< contrast rows × lags
    In correlation; ///< contrast rows × contrast rows
    Out covariance; ///< packed lower triangle
    Out share;      ///< the sum of the variances that this run added

    void assertValid() const {
        assert(lagWeights.columns == products.rows && covariance.rows == triangle(lagWeights.rows));
    }
    Index bytes() const { return products.bytes() + covariance.bytes(); }
    Out result() const { return covariance; }
};

/// Does the same for a fit by FitAr1.
struct AddAr1Covariance {
    static constexpr const char* name = "AR(1) contrast variance";
    In lagWeight;
    In whitenedSquares;
    In spectrum;
    In mean;
    In weights; ///< as for AddEffect
    float dof = 0;
    Out covariance;

    void assertValid() const {
        assert(weights.columns == spectrum.rows + 1 && covariance.rows == triangle(weights.rows));
    }
    Index bytes() const { return lagWeight.bytes() + whitenedSquares.bytes() + covariance.bytes(); }
    Out result() const { return covariance; }
};

/// Whitens the effects by their covariance. One such component is t, and the mean square of several is F.
struct Statistic {
    static constexpr const char* name = "t and F";
    In effect;
    In covariance;
    Out components; ///< given for F, and only then
    Out statistic;

    Index bytes() const { return effect.bytes() + covariance.bytes() + statistic.bytes(); }
    Out result() const { return statistic; }
};

} // namespace boldscope
