#pragma once

#include <span>
#include <vector>

namespace boldscope {

/// The statistics that a map can hold.
enum class StatisticKind { Z, T, F };

/// The distribution of a statistic where there is no effect. z always means the standard normal value with the same
/// upper tail.
struct Distribution {
    StatisticKind kind = StatisticKind::Z;
    double dof = 0;       ///< The degrees of freedom of t, or of F's denominator.
    double effectDof = 1; ///< The degrees of freedom of F's numerator.

    /// Converts a statistic to z. It goes through the logarithm of the tail, so that no statistic is too large.
    double toZ(double statistic) const;
    /// Converts many statistics through a table, at a fraction of the cost.
    std::vector<float> toZ(std::span<const float> statistics) const;
    /// Does the same where each statistic has degrees of freedom of its own in place of `dof`.
    std::vector<float> toZ(std::span<const float> statistics, std::span<const float> dofs) const;
    /// Returns the statistic that has this z.
    double fromZ(double z) const;
    /// Returns the statistic that goes with a partial correlation of the data with the tested columns.
    double fromCorrelation(double correlation) const;
    /// Returns the partial correlation that goes with a statistic.
    double toCorrelation(double statistic) const;
};

/// Returns the chance that a standard normal value exceeds z.
double upperTail(double z);
/// Returns the z that is exceeded with chance p.
double zOfUpperTail(double p);
/// Does the same from the natural logarithm of p, for chances too small for a double.
double zOfLogUpperTail(double logP);

} // namespace boldscope
