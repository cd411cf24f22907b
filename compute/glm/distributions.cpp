#include "compute/glm/distributions.hpp"

#include "compute/core/linear_algebra.hpp"
#include "compute/core/parallel.hpp"

#include <boost/math/interpolators/cardinal_cubic_b_spline.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <numbers>

namespace boldscope {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
constexpr double smallestTail = 1e-280;

/// log Iₓ(a, b). Where that underflows, x is far below the mean and the hypergeometric series converges quickly.
double logIncompleteBeta(double a, double b, double x) {
    if (const double direct = boost::math::ibeta(a, b, x, InDouble()); direct > smallestTail) return std::log(direct);
    double sum = 1;
    double term = 1;
    for (int n = 0; term > 1e-15 * sum; ++n) {
        term *= x * (a + b + n) / (a + 1 + n);
        sum += term;
    }
    return a * std::log(x) + b * std::log1p(-x) - std::log(a) + std::log(sum) -
           (boost::math::lgamma(a) + boost::math::lgamma(b) - boost::math::lgamma(a + b));
}

} // namespace

double upperTail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

double zOfUpperTail(double p) {
    return std::numbers::sqrt2 * boost::math::erfc_inv(2 * std::clamp(p, 1e-300, 1 - 1e-16), InDouble());
}

double zOfLogUpperTail(double logP) {
    if (logP > std::log(smallestTail)) return zOfUpperTail(std::exp(logP));
    double z = std::sqrt(-2 * logP);
    for (int step = 0; step < 4; ++step) {
        z = std::sqrt(-2 * (logP + std::log(z * std::sqrt(2 * std::numbers::pi)) - std::log1p(-1 / (z * z))));
    }
    return z;
}

double Distribution::toZ(double statistic) const {
    if (kind == StatisticKind::Z) return statistic;
    if (kind == StatisticKind::T) {
        const double logP = logIncompleteBeta(dof / 2, 0.5, dof / (dof + statistic * statistic)) - std::numbers::ln2;
        return std::copysign(zOfLogUpperTail(logP), statistic);
    }
    const double explained = effectDof * std::max(statistic, 1e-12);
    if (statistic < 1)
        return -zOfLogUpperTail(logIncompleteBeta(effectDof / 2, dof / 2, explained / (dof + explained)));
    return zOfLogUpperTail(logIncompleteBeta(dof / 2, effectDof / 2, dof / (dof + explained)));
}

std::vector<float> Distribution::toZ(std::span<const float> statistics) const {
    if (kind == StatisticKind::Z) return {statistics.begin(), statistics.end()};
    // z is smooth in log(1 + |t|) and in log F.
    const bool isF = kind == StatisticKind::F;
    const double low = isF ? -8 : 0;
    const double high = isF ? 10 : 6;
    constexpr int steps = 384;
    const double step = (high - low) / steps;
    std::vector<double> knots(steps + 1);
    parallelFor(steps + 1, [&](Index i) {
        const double place = low + static_cast<double>(i) * step;
        knots[i] = toZ(isF ? std::exp(place) : std::expm1(place));
    });
    // The spline is slow to ask, so it fills a table in which straight lines are as exact as a float.
    const boost::math::interpolators::cardinal_cubic_b_spline<double> spline(knots.begin(), knots.end(), low, step);
    constexpr int fineSteps = 16 * steps;
    std::vector<float> table(fineSteps + 1);
    for (int i = 0; i <= fineSteps; ++i)
        table[i] = static_cast<float>(spline(std::lerp(low, high, i / double{fineSteps})));
    const double finePerUnit = fineSteps / (high - low);
    std::vector<float> z(statistics.size());
    parallelFor(std::ssize(z), [&](Index i) {
        const float value = statistics[i];
        const double place = (std::log(isF ? value : 1 + std::abs(value)) - low) * finePerUnit;
        if (value == 0) return;
        if (!(place >= 0 && place < fineSteps)) {
            z[i] = static_cast<float>(toZ(value));
            return;
        }
        const int below = static_cast<int>(place);
        z[i] = std::copysign(1.F, value) *
               (table[below] + static_cast<float>(place - below) * (table[below + 1] - table[below]));
    });
    return z;
}

// z is smooth in the logarithm of the degrees of freedom, so a polynomial through Chebyshev's nodes stands for it.
std::vector<float> Distribution::toZ(std::span<const float> statistics, std::span<const float> dofs) const {
    const auto [least, most] = rangeOf(dofs);
    const double middle = std::log(double{most} * least) / 2;
    const double reach = std::max(std::log(double{most} / least) / 2, 1e-3);
    const int count = 4 + static_cast<int>(4 * reach);
    std::vector<double> nodes(count);
    std::vector<double> weights(count);
    std::vector<std::vector<float>> atNodes(count);
    for (int i = 0; i < count; ++i) {
        const double angle = std::numbers::pi * (i + 0.5) / count;
        nodes[i] = middle + reach * std::cos(angle);
        weights[i] = (i % 2 == 0 ? 1 : -1) * std::sin(angle);
        atNodes[i] = Distribution{.kind = kind, .dof = std::exp(nodes[i]), .effectDof = effectDof}.toZ(statistics);
    }
    std::vector<float> z(statistics.size());
    parallelFor(std::ssize(z), [&](Index slot) {
        const double place = std::log(dofs[slot]);
        double sum = 0;
        double total = 0;
        for (int i = 0; i < count; ++i) {
            // This is the barycentric form, in which a place on a node needs a nudge.
            const double weight = weights[i] / (place - nodes[i] + 1e-30);
            sum += weight * atNodes[i][slot];
            total += weight;
        }
        z[slot] = static_cast<float>(sum / total);
    });
    return z;
}

double Distribution::fromZ(double z) const {
    if (kind == StatisticKind::Z) return z;
    const bool isT = kind == StatisticKind::T;
    const double tail = std::clamp(isT ? 2 * upperTail(std::abs(z)) : upperTail(z), smallestTail, 1.0);
    double explained = 0;
    const double unexplained = boost::math::ibeta_inv(dof / 2, isT ? 0.5 : effectDof / 2, tail, &explained, InDouble());
    return isT ? std::copysign(std::sqrt(dof * explained / unexplained), z)
               : dof * explained / (effectDof * unexplained);
}

double Distribution::fromCorrelation(double correlation) const {
    const double ratio = dof * correlation * correlation / std::max(1 - correlation * correlation, 1e-12);
    return kind == StatisticKind::F ? ratio / effectDof : std::copysign(std::sqrt(ratio), correlation);
}

double Distribution::toCorrelation(double statistic) const {
    const double explained = kind == StatisticKind::F ? statistic * effectDof : statistic * statistic;
    return std::copysign(std::sqrt(explained / (dof + explained)), statistic);
}

} // namespace boldscope
