#include "app/simulation/noise.hpp"

#include <numbers>

namespace boldscope {
namespace {

constexpr Index networkCount = 6;
constexpr double networkStrength = 0.25;
constexpr double networkRadiansPerMm = 0.06;
/// Frequencies and strengths are log-normal, with these medians and spreads.
constexpr double typicalHz = 0.025;
constexpr double frequencySpread = 0.7;
constexpr double strengthSpread = 0.6;
constexpr double memorySeconds = 12;

} // namespace

BrainNoise::BrainNoise(Index scans, double trSeconds, std::uint64_t seed)
    : scans_(scans), trSeconds_(trSeconds), networks_(scans, networkCount), waves_(4, 2 * networkCount) {
    NormalDraws draws(seed);
    for (auto series : networks_.colwise()) series = rhythm(draws);
    for (auto wave : waves_.colwise()) {
        wave.head<3>() = networkRadiansPerMm * draws.point();
        wave[3] = std::numbers::pi * draws();
    }
}

// A damped oscillator that noise drives is an autoregression of order 2.
Vector BrainNoise::rhythm(NormalDraws& draws) const {
    const double decay = std::exp(-trSeconds_ / memorySeconds);
    const double hz = typicalHz * std::exp(frequencySpread * draws());
    const double first = 2 * decay * std::cos(2 * std::numbers::pi * hz * trSeconds_);
    const double second = -decay * decay;
    const double correlation = first / (1 - second);
    const double drive = std::sqrt((1 - correlation * correlation) * (1 - second * second));
    double before = draws();
    double now = correlation * before + std::sqrt(1 - correlation * correlation) * draws();
    Vector series(scans_);
    for (double& value : series) {
        value = first * now + second * before + drive * draws();
        before = std::exchange(now, value);
    }
    return series;
}

Vector BrainNoise::at(const Point& place, NormalDraws& draws) const {
    const Eigen::ArrayXd heights = (waves_.transpose() * place.homogeneous()).array().cos();
    const Vector loadings = networkStrength * heights.head(networkCount) * heights.tail(networkCount);
    const double strength = std::exp(strengthSpread * draws());
    return strength * rhythm(draws) + networks_ * loadings;
}

} // namespace boldscope
