#pragma once

#include <span>
#include <vector>

namespace boldscope {

enum class StatisticKind { Z, T, F };

/// The null distribution of a map. z always means the standard normal value with the same upper tail.
struct Distribution {
    StatisticKind kind = StatisticKind::Z;
    double dof = 0;
    double effectDof = 1; ///< F's numerator

    /// Through the logarithm of the tail, so that no statistic is too large.
    double toZ(double statistic) const;
    /// The same from a table, at a fraction of the cost.
    std::vector<float> toZ(std::span<const float> statistics) const;
    double fromZ(double z) const;
    /// The statistic that goes with a partial correlation, and back.
    double fromCorrelation(double correlation) const;
    double toCorrelation(double statistic) const;
};

double upperTail(double z);
double zOfUpperTail(double p);
double zOfLogUpperTail(double logP);

} // namespace boldscope
