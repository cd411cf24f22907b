#pragma once

#include "compute/glm/design.hpp"

namespace boldscope {

/// A hypothesis about the columns of a design, which it names.
struct Contrast {
    std::string name;
    bool isF = false;
    std::vector<std::string> columns;
    Matrix rows; ///< Each row has a weight per named column. A t contrast has one row.
};

/// An orthonormal basis of one run's design. The kernels fit this and not the design, whose columns may be nearly
/// dependent.
struct Basis {
    Matrix q; ///< It is zero in the censored rows.
    /// They extend `q` to span the conditions' slopes in time. The band model takes them out of the residuals, so that
    /// a response that comes early or late does not count as noise. They take nothing from the effects.
    Matrix derivatives;
    std::vector<int> censored;
    std::vector<std::string> dependent; ///< The names of the design's columns that others already span.

    /// Returns the number of rows that are not censored.
    Index keptScans() const { return q.rows() - std::ssize(censored); }
    /// Returns 0 for each censored row, and 1 for the others.
    Vector kept() const;
    /// Returns the degrees of freedom of the residuals.
    double dof() const { return static_cast<double>(keptScans() - q.cols()); }
    /// Returns the projections of a constant 1 on the columns.
    Vector constantShare() const { return q.colwise().sum().transpose(); }
    /// Says whether the design can fit a constant.
    bool spansConstant() const;
    /// Says whether both give the same fit.
    bool operator==(const Basis& other) const {
        return censored == other.censored && identical(q, other.q) && identical(derivatives, other.derivatives);
    }
};

/// Returns the basis of a design. Throws an InputError if the design leaves no degrees of freedom.
Basis basisOf(const Design& design);

/// A contrast as weights on the columns of each run's basis. Its effect is the sum over the runs.
struct ContrastWeights {
    std::vector<Matrix> runs;
    bool isF = false;
    bool operator==(const ContrastWeights& other) const {
        return isF == other.isF && std::ranges::equal(runs, other.runs, identical);
    }
};

/// Combines runs by fixed effects: they share the columns that a contrast names, and each counts by what its design
/// says about them. Throws an InputError for a contrast that cannot be estimated.
std::vector<ContrastWeights> weightsOf(const std::vector<Design>& designs, const std::vector<Basis>& bases,
                                       const std::vector<Contrast>& contrasts);

/// Returns how many times the other columns inflate the variance of each column's estimate. For a column that they
/// span, this is infinite.
Vector varianceInflation(const Design& design);

} // namespace boldscope
