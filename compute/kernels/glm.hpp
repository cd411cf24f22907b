#pragma once

#include "compute/core/view.hpp"

// All of these work on each series minus its first value, or float32 would cancel. A censored scan must hold a copy
// of the first scan and a zero row in the basis: it then adds nothing anywhere.
namespace boldscope {

/// Projects every series on the columns of `basis`. The first `rank` of them are orthonormal and span the design.
struct FitOls {
    static constexpr const char* name = "least squares";
    In series;
    In basis;         ///< scans × columns
    In constantShare; ///< 1 × rank: the projections of a constant 1; if absent, the series are not centred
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

/// Autocorrelation of the least-squares residuals at lags 1 to `correlation.rows`.
struct ResidualCorrelation {
    static constexpr const char* name = "residual autocorrelation";
    In series;
    In basisRows; ///< rank × scans
    In projections;
    In correction; ///< optional, (lags + 1)²: from the residuals' autocovariance to the noise's
    In skipped; ///< optional, for residuals: 2 × voxels, the first and last of scans that are levelled with the rest
    Out correlation;
    Out squares; ///< optional: the sum of squares
    Out weight;  ///< optional: what to pool the voxel with; the correlations are then multiplied by it

    void assertValid() const {
        assert(arePadded(series, projections, skipped, correlation, squares, weight));
        assert(basisRows.rows == projections.rows);
    }
    Index bytes() const { return series.bytes() + correlation.bytes(); }
    Out result() const { return correlation; }
};

/// The right-hand side of the whitened normal equations, under each voxel's own autoregressive model.
struct Whitened {
    Out filter;      ///< (order + 1) × voxels: 1, −φ₁ … −φₚ
    Out projections; ///< Qᵀ Σ⁻¹ y
    Out squares;     ///< yᵀ Σ⁻¹ y
};

struct ProjectWhitened {
    static constexpr const char* name = "whiten and project";
    In series;
    In basis;
    In correlation; ///< times `weight`
    In weight;
    Whitened out;

    void assertValid() const {
        assert(arePadded(series, correlation, weight, out.filter, out.projections, out.squares));
        assert(basis.rows == series.rows && out.filter.rows == correlation.rows + 1);
    }
    Index bytes() const { return series.bytes() + out.projections.bytes(); }
    Out result() const { return out.squares; }
};

/// The same for AR(1), by algebra alone, from a least-squares pass over [Q, SQ]; S sums a scan's two neighbours.
struct ProjectWhitenedAr1 {
    static constexpr const char* name = "AR(1) moments";
    In series;
    In basis;
    In projections;
    In residualSquares;
    In lagProduct;
    In lagGram; ///< QᵀSQ / 2
    In correction;
    Whitened out;

    Index bytes() const { return projections.bytes() + out.projections.bytes(); }
    Out result() const { return out.squares; }
};

/// The side of the square blocks in which normal matrices are factored. Bases are padded to a multiple of it.
constexpr int solveBlock = 4;

/// Cholesky-factors each voxel's normal matrix QᵀΣ⁻¹Q, and keeps what contrasts of the last columns need.
struct SolveWhitened {
    static constexpr const char* name = "whitened solve";
    Whitened in;
    In grams;      ///< a row per lag from 1: QᵀDQ in the blocks of its lower triangle; D is the second difference
    In ends;       ///< row j: for each block of Q's columns, their scan j and then their j-th from the last
    Out estimates; ///< the last rows of L⁻¹b
    Out factor;    ///< the matching corner of L, packed, with its diagonal inverted
    Out residualSquares;

    void assertValid() const {
        assert(in.projections.rows % solveBlock == 0 && factor.rows == triangle(estimates.rows));
    }
    Index bytes() const { return in.projections.bytes() + estimates.bytes() + factor.bytes(); }
    Out result() const { return residualSquares; }
};

/// Adds one run's share to the effects and covariances of a contrast's rows.
struct AddContrast {
    static constexpr const char* name = "contrast";
    In estimates;
    In factor; ///< absent for least squares, where it is the identity
    In residualSquares;
    In mean;    ///< if given, effects are in percent of it
    In offset;  ///< what was subtracted from each series
    In weights; ///< a row per contrast row: a weight per estimate, and then the offset's
    float dof = 0;
    Out effect;
    Out covariance; ///< packed lower triangle

    void assertValid() const {
        assert(weights.columns == estimates.rows + 1 && covariance.rows == triangle(effect.rows));
    }
    Index bytes() const { return estimates.bytes() + factor.bytes() + effect.bytes() + covariance.bytes(); }
    Out result() const { return effect; }
};

struct Statistic {
    static constexpr const char* name = "t and F";
    In effect;
    In covariance;
    bool isF = false;
    Out statistic;

    Index bytes() const { return effect.bytes() + covariance.bytes() + statistic.bytes(); }
    Out result() const { return statistic; }
};

/// Least-squares residuals. Whitened ones begin at scan `order`, the first that has a full past.
struct Residuals {
    static constexpr const char* name = "residuals";
    In series;
    In basisRows;
    In projections;
    In filter; ///< optional
    bool centred = true;
    float length = 0; ///< if not 0, each series is scaled to this Euclidean length
    Out residuals;

    void assertValid() const {
        assert(arePadded(series, projections, filter, residuals) && basisRows.rows == projections.rows);
    }
    Index bytes() const { return series.bytes() + residuals.bytes(); }
    Out result() const { return residuals; }
};

} // namespace boldscope
