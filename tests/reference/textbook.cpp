#include "tests/reference/textbook.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <algorithm>

namespace reference {
namespace {

Eigen::Vector3i placeOf(int voxel, Size size) {
    return {voxel % size[0], voxel / size[0] % size[1], voxel / size[0] / size[1]};
}

MatrixXd lagMatrix(Eigen::Index scans, int lag) {
    MatrixXd matrix = MatrixXd::Zero(scans, scans);
    matrix.diagonal(lag).setOnes();
    return matrix;
}

} // namespace

Test generalisedLeastSquares(const MatrixXd& design, const VectorXd& series, const MatrixXd& covariance,
                             const MatrixXd& contrast) {
    const MatrixXd precision = covariance.inverse();
    const MatrixXd weighted = design.transpose() * precision;
    const MatrixXd unscaled = MatrixXd(weighted * design).inverse();
    const VectorXd beta = unscaled * VectorXd(weighted * series);
    const VectorXd residual = series - design * beta;
    const double scale = residual.dot(precision * residual) / static_cast<double>(design.rows() - design.cols());
    const VectorXd effect = contrast * beta;
    const MatrixXd spread = scale * MatrixXd(MatrixXd(contrast * unscaled) * contrast.transpose());
    return {effect[0], spread(0, 0), effect[0] / std::sqrt(spread(0, 0)),
            effect.dot(MatrixXd(spread.inverse()) * effect) / static_cast<double>(effect.size())};
}

VectorXd correctedAutocorrelation(const MatrixXd& design, const VectorXd& series, int order) {
    const Eigen::Index scans = design.rows();
    const MatrixXd solved = MatrixXd(MatrixXd(design.transpose() * design).inverse()) * design.transpose();
    const MatrixXd residualMaker = MatrixXd::Identity(scans, scans) - design * solved;
    const VectorXd residual = residualMaker * series;
    MatrixXd mixing(order + 1, order + 1);
    VectorXd observed(order + 1);
    for (int i = 0; i <= order; ++i) {
        observed[i] = residual.dot(lagMatrix(scans, i) * residual);
        const MatrixXd sandwich = MatrixXd(residualMaker * lagMatrix(scans, i)) * residualMaker;
        for (int j = 0; j <= order; ++j)
            mixing(i, j) = sandwich.diagonal(j).sum() + (j > 0 ? sandwich.diagonal(-j).sum() : 0);
    }
    const VectorXd covariance = MatrixXd(mixing.inverse()) * observed;
    return covariance / covariance[0];
}

MatrixXd autoregressiveCovariance(const VectorXd& filter, int scans) {
    VectorXd impulse = VectorXd::Unit(4000, 0);
    for (int t = 1; t < impulse.size(); ++t) {
        for (int lag = 1; lag < filter.size() && lag <= t; ++lag) impulse[t] -= filter[lag] * impulse[t - lag];
    }
    MatrixXd covariance(scans, scans);
    for (int lag = 0; lag < scans; ++lag) {
        const double value = impulse.head(impulse.size() - lag).dot(impulse.tail(impulse.size() - lag));
        covariance.diagonal(lag).setConstant(value);
        covariance.diagonal(-lag).setConstant(value);
    }
    return covariance;
}

MatrixXd continuedCovariance(const VectorXd& autocorrelation, int scans) {
    const Eigen::Index order = autocorrelation.size() - 1;
    const MatrixXd past = MatrixXd::NullaryExpr(
        order, order, [&](Eigen::Index i, Eigen::Index j) { return autocorrelation[std::abs(i - j)]; });
    VectorXd filter = VectorXd::Ones(order + 1);
    filter.tail(order) = -MatrixXd(past.inverse()) * autocorrelation.tail(order);
    return autoregressiveCovariance(filter, scans);
}

TTest bandTest(const MatrixXd& design, const MatrixXd& derivatives, const VectorXd& series, const MatrixXd& whitening,
               const VectorXd& contrast, int lags) {
    const auto solverOf = [](const MatrixXd& x) -> MatrixXd {
        return MatrixXd(MatrixXd(x.transpose() * x).inverse()) * x.transpose();
    };
    MatrixXd both(design.rows(), design.cols() + derivatives.cols());
    both << design, derivatives;
    both = whitening * both;
    const VectorXd whitened = whitening * series;
    const VectorXd h = solverOf(whitening * design).transpose() * contrast;
    MatrixXd m = -both * solverOf(both);
    m.diagonal() += whitening.diagonal().cwiseSign();
    MatrixXd a = MatrixXd::Zero(design.rows(), design.rows());
    for (int lag = 0; lag <= lags; ++lag) {
        const double place = lag / (lags + 1.0);
        const double window =
            place <= 0.5 ? 1 - 6 * std::pow(place, 2) + 6 * std::pow(place, 3) : 2 * std::pow(1 - place, 3);
        a.diagonal(lag).setConstant(window * h.dot(lagMatrix(design.rows(), lag) * h) / h.squaredNorm());
        a.diagonal(-lag) = a.diagonal(lag);
    }
    const VectorXd e = m * whitened;
    const MatrixXd ma = m * a;
    return {h.dot(whitened), h.squaredNorm() * e.dot(a * e) / ma.trace(),
            std::pow(ma.trace(), 2) / MatrixXd(ma * ma).trace()};
}

TTest welchTest(const VectorXd& first, const VectorXd& second) {
    const auto dofOf = [](const VectorXd& x) { return static_cast<double>(x.size() - 1); };
    const auto errorOf = [&](const VectorXd& x) { return (x.array() - x.mean()).square().mean() / dofOf(x); };
    const double a = errorOf(first);
    const double b = errorOf(second);
    return {first.mean() - second.mean(), a + b, (a + b) * (a + b) / (a * a / dofOf(first) + b * b / dofOf(second))};
}

double smoothedAt(const std::vector<double>& volume, const std::vector<int>& mask, Size size,
                  const Eigen::Vector3d& sigmaVoxels, int voxel) {
    double sum = 0;
    double total = 0;
    for (const int other : mask) {
        const double weight = std::exp(
            -0.5 *
            (placeOf(other, size) - placeOf(voxel, size)).cast<double>().cwiseQuotient(sigmaVoxels).squaredNorm());
        sum += weight * volume[other];
        total += weight;
    }
    return sum / total;
}

std::vector<int> clusterRoots(const std::vector<double>& volume, Size size, double threshold, int connectivity) {
    const int count = static_cast<int>(volume.size());
    const int farthest = connectivity == 6 ? 1 : (connectivity == 18 ? 2 : 3);
    std::vector<int> roots(count, -1);
    for (int seed = 0; seed < count; ++seed) {
        for (std::vector<int> open{seed}; !open.empty();) {
            const int voxel = open.back();
            open.pop_back();
            if (roots[voxel] >= 0 || volume[voxel] <= threshold) continue;
            roots[voxel] = seed;
            for (int i = 0; i < 27; ++i) {
                const Eigen::Vector3i step(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1);
                const Eigen::Vector3i next = placeOf(voxel, size) + step;
                if (step.squaredNorm() > farthest || next.minCoeff() < 0 ||
                    (next - Eigen::Vector3i(size.data())).maxCoeff() >= 0)
                    continue;
                open.push_back(next.x() + size[0] * (next.y() + size[1] * next.z()));
            }
        }
    }
    return roots;
}

std::vector<double> steppedTfce(const std::vector<double>& volume, Size size, int connectivity, int steps) {
    const double step = std::ranges::max(volume) / steps;
    std::vector<double> scores(volume.size());
    for (int i = 0; i < steps; ++i) {
        const double height = (i + 0.5) * step;
        const auto roots = clusterRoots(volume, size, height, connectivity);
        std::vector<int> sizes(volume.size() + 1);
        for (const int root : roots) ++sizes[root + 1];
        for (std::size_t voxel = 0; voxel < volume.size(); ++voxel) {
            if (roots[voxel] >= 0) scores[voxel] += std::sqrt(sizes[roots[voxel] + 1]) * height * height * step;
        }
    }
    return scores;
}

} // namespace reference
