#pragma once

#include "compute/algorithms/design.hpp"

namespace boldscope {

struct Contrast {
    std::string name;
    bool isF = false;
    std::vector<std::string> columns;
    Matrix rows; ///< a weight per column; one row for t
};

/// An orthonormal basis of one run's design, turned so that contrasts concern only its last `retained` columns.
struct Basis {
    Matrix q; ///< zero in the censored rows
    int retained = 0;
    std::vector<int> censored;
    std::vector<std::string> dependent; ///< columns of the design that others already span

    Index keptScans() const { return q.rows() - std::ssize(censored); }
    double dof() const { return static_cast<double>(keptScans() - q.cols()); }
    Vector constantShare() const { return q.colwise().sum().transpose(); }
    bool spansConstant() const;
    bool operator==(const Basis& other) const {
        return retained == other.retained && censored == other.censored && identical(q, other.q);
    }
};

/// Refuses a design that leaves no degrees of freedom.
Basis basisOf(const Design& design);

struct Model {
    std::vector<Basis> bases; ///< per run
    /// Per contrast and run, weights on the retained columns. A contrast's effect is the sum over runs.
    std::vector<std::vector<Matrix>> weights;
};

/// Fixed effects: the runs share the columns that a contrast names, and count by what their designs say about them.
/// Refuses a contrast that cannot be estimated. Changing contrasts among the conditions leaves the bases as they are.
Model modelOf(const std::vector<Design>& designs, const std::vector<Contrast>& contrasts);

/// How many times the other columns inflate the variance of each column's estimate. Infinite for a dependent one.
Vector varianceInflation(const Design& design);

} // namespace boldscope
