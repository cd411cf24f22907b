#pragma once

#include "compute/glm/contrast.hpp"

// A test that pools the variance of unequal groups errs far too often if the smaller group varies more. These tests
// keep the least-squares effects, and estimate their covariance from each group's own residuals.
namespace boldscope {

/// A number for each row of a design, counted from 0 without gaps. Rows with the same number belong together.
using Grouping = std::vector<int>;

/// Numbers the distinct labels in the order in which they first appear.
template <class Label> Grouping groupingOf(const std::vector<Label>& labels) {
    std::map<Label, int> numbers;
    Grouping groups;
    for (const Label& label : labels) groups.push_back(numbers.try_emplace(label, numbers.size()).first->second);
    return groups;
}
/// Returns the number of groups.
inline int countOf(const Grouping& groups) { return groups.empty() ? 0 : std::ranges::max(groups) + 1; }
/// Returns a column for each group, which is 1 in its rows and 0 in the others.
Matrix indicatorsOf(const Grouping& groups);

/// Finds the groups of subjects that get a variance of their own, from the columns that have two or three values. Those
/// that the contrast names divide the subjects wherever both sides still have residuals. The others then divide them
/// further, but only where both sides keep enough for a steady variance.
Grouping varianceGroupsOf(const Design& design, const Basis& basis, const Contrast& contrast);

/// Returns each group's share of the residuals' degrees of freedom.
Vector dofOfGroups(const Basis& basis, const Grouping& groups);

/// Tests a contrast of a least-squares fit, with a variance for each group and degrees of freedom for each voxel. A t
/// contrast gives the test of Welch (1947, Biometrika 34:28), and an F contrast the approximate Hotelling test of Zhang
/// (2012, Open Journal of Statistics 2:1).
StatMap unequalVarianceTest(Backend& backend, const RunFit& fit, const ContrastWeights& contrast,
                            const Grouping& groups, const std::string& name);

} // namespace boldscope
