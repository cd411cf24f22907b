#include "compute/glm/noise_model.hpp"

#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"
#include "compute/glm/time_filter.hpp"

#include <Eigen/Eigenvalues>
#include <numeric>

namespace boldscope {
namespace {

constexpr double memorySeconds = 24;
constexpr Index scansPerOrder = 13;
constexpr int highestOrder = 48;
constexpr double dofPerOrder = 3;
/// More lags resolve a narrower band, and leave fewer degrees of freedom in it. The band spans this long a lag, within
/// these shares of the run.
constexpr double bandSeconds = 32;
constexpr double leastBandShare = 1.0 / 12;
constexpr double mostBandShare = 1.0 / 5;
/// This many voxels give a mean autocorrelation to about 0.003.
constexpr Index sampleVoxels = 4096;
/// At least this share of the noise counts as white, which bounds how hard a filter lifts frequencies without power.
constexpr double whiteFloor = 1e-3;

} // namespace

NoiseModel noiseModelFor(std::optional<int> wantedOrder, double trSeconds, const Basis& basis) {
    const int affordable = static_cast<int>(basis.dof() / dofPerOrder);
    if (wantedOrder == 0 || (!wantedOrder && affordable == 0)) return {};
    if (affordable == 0) {
        throw InputError(
            fmt::format("{} degrees of freedom are too few to estimate ar{} noise; use --noise auto or ols",
                        basis.dof(), wantedOrder.value_or(0)),
            "noise");
    }
    if (wantedOrder == 1) return {.kind = NoiseKind::Ar1, .order = 1};
    const int order = std::min({wantedOrder.value_or(static_cast<int>(std::lround(memorySeconds / trSeconds))),
                                static_cast<int>(basis.keptScans() / scansPerOrder), highestOrder, affordable});
    const auto scans = static_cast<double>(basis.keptScans());
    const double lags = std::clamp(bandSeconds / trSeconds, leastBandShare * scans, mostBandShare * scans);
    return {.kind = NoiseKind::Band, .order = std::max(order, 1), .bandLags = static_cast<int>(std::lround(lags))};
}

// With R = K − QQᵀ, where K keeps the uncensored scans, the residuals' lag k takes tr(R Sₖ R Sⱼ) of the noise's lag j.
// Sₖ sums the scans k before and after, and S₀ is the identity.
Matrix biasCorrection(const Basis& basis, int order) {
    const Matrix& q = basis.q;
    const Vector kept = basis.kept();
    Matrix shifted(q.size(), order + 1);
    Matrix grams(q.cols() * q.cols(), order + 1);
    Matrix mixing = (2 * lagProducts(kept, order)).asDiagonal();
    mixing(0, 0) /= 2;
    parallelFor(order + 1, [&](Index lag) {
        const Matrix own = lag == 0 ? q : Matrix(kept.asDiagonal() * neighbourSums(q, lag));
        Matrix gram(q.cols(), q.cols());
        gram.triangularView<Eigen::Lower>() = q.transpose() * own;
        shifted.col(lag) = own.reshaped();
        grams.col(lag) = Matrix(gram.selfadjointView<Eigen::Lower>()).reshaped();
    });
    mixing += grams.transpose() * grams;
    mixing -= 2 * Matrix(shifted.transpose() * shifted);
    Matrix correction = pseudoInverse(mixing, 1e-3 * basis.dof());
    correction.rightCols(order) *= 2;
    return correction;
}

std::vector<int> noiseSample(const Domain& mask) {
    // Irrational steps per millimetre spread the voxels with the lowest fractions evenly (Kronecker's sequence).
    const Point steps(0.8191725134, 0.6710436067, 0.5497004779);
    std::vector<double> fractions(mask.size());
    parallelFor(mask.size(), [&](Index slot) {
        const double place = steps.dot(mask.geometry.worldOf(mask.voxels[slot]));
        fractions[slot] = place - std::floor(place);
    });
    std::vector<int> slots(mask.size());
    std::iota(slots.begin(), slots.end(), 0);
    if (mask.size() <= sampleVoxels) return slots;
    std::ranges::nth_element(slots, slots.begin() + sampleVoxels, {}, [&](int slot) { return fractions[slot]; });
    slots.resize(sampleVoxels);
    std::ranges::sort(slots);
    return slots;
}

Vector meanAutocorrelation(const Buffer<float>& products, const Matrix& correction) {
    const auto lagOf = [&](Index lag) { return Eigen::ArrayXf::Map(products.row(lag), products.columns); };
    // Every voxel counts the same, however noisy it is, and a flat one not at all.
    const Eigen::ArrayXf weights = (lagOf(0) > std::numeric_limits<float>::min()).select(lagOf(0).inverse(), 0);
    const Vector observed = Vector::NullaryExpr(products.rows, [&](Index lag) { return (weights * lagOf(lag)).sum(); });
    Vector correlation = correction * observed;
    if (!(correlation[0] > 0)) return Vector::Unit(products.rows, 0);
    correlation /= correlation[0];
    const double least =
        Eigen::SelfAdjointEigenSolver<Matrix>(toeplitz(correlation), Eigen::EigenvaluesOnly).eigenvalues()[0];
    if (least < whiteFloor) correlation.tail(products.rows - 1) *= (1 - whiteFloor) / (1 - least);
    return correlation;
}

} // namespace boldscope
