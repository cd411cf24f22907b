#include "compute/glm/band.hpp"

#include "compute/core/parallel.hpp"

#include <Eigen/Eigenvalues>

namespace boldscope {
namespace {

double parzen(double place) { return place <= 0.5 ? 1 - 6 * place * place * (1 - place) : 2 * std::pow(1 - place, 3); }

/// With M the maker of residuals and A a band's Toeplitz matrix, eᵀAe of unit white noise has the mean tr(MA) and the
/// variance 2 tr(MAMA).
struct Traces {
    double once = 0;
    double twice = 0;
};

Traces tracesOf(const Vector& lags, const RunFit& fit) {
    if (fit.noise.kind != NoiseKind::Band) return {.once = fit.basis.dof(), .twice = fit.basis.dof()};
    // M = K − QQᵀ, where K keeps the uncensored scans.
    const Matrix& q = fit.whitening.columns;
    const Vector kept = fit.basis.kept();
    Matrix spread = q;
    parallelFor(q.cols(), [&](Index column) {
        for (Index lag = 1, rest = q.rows() - 1; lag < lags.size(); ++lag, --rest) {
            spread.col(column).head(rest) += lags[lag] * q.col(column).tail(rest);
            spread.col(column).tail(rest) += lags[lag] * q.col(column).head(rest);
        }
        spread.col(column).array() *= kept.array();
    });
    Matrix within = Matrix::Zero(q.cols(), q.cols());
    within.triangularView<Eigen::Lower>() = q.transpose() * spread;
    const Vector pairs = lagProducts(kept, lags.size() - 1);
    return {.once = pairs[0] - within.trace(),
            .twice = 2 * lags.cwiseAbs2().dot(pairs) - pairs[0] - 2 * spread.squaredNorm() + 2 * within.squaredNorm() -
                     within.diagonal().squaredNorm()};
}

void measureBands(RunBand& band, const RunFit& fit) {
    const Index lags = fit.noise.bandLags;
    const Vector window = Vector::NullaryExpr(
        lags + 1, [&](Index lag) { return parzen(static_cast<double>(lag) / static_cast<double>(lags + 1)); });
    band.lags.resize(band.weights.rows(), lags + 1);
    band.dof.resize(band.weights.rows());
    for (Index row = 0; row < band.weights.rows(); ++row) {
        const double power = band.regressors.col(row).squaredNorm();
        const Vector shape = power > 0
                                 ? Vector(window.cwiseProduct(lagProducts(band.regressors.col(row), lags)) / power)
                                 : Vector(Vector::Unit(lags + 1, 0));
        const Traces traces = tracesOf(shape, fit);
        band.lags.row(row) = shape * (power / traces.once);
        band.dof[row] = traces.once * traces.once / traces.twice;
    }
}

/// Makes the rows of an F contrast orthonormal, and turns them from the quickest to the slowest. With one variance for
/// rows of different bands, a voxel with much noise in one of them would look active.
void separateBands(std::vector<RunBand>& bands) {
    const Index rows = bands[0].weights.rows();
    Matrix power = Matrix::Zero(rows, rows);
    Matrix slowness = Matrix::Zero(rows, rows);
    for (const RunBand& band : bands) {
        power += band.regressors.transpose() * band.regressors;
        slowness += band.regressors.transpose() * neighbourSums(band.regressors, 1);
    }
    const Matrix turn = Eigen::GeneralizedSelfAdjointEigenSolver<Matrix>(slowness, power).eigenvectors();
    for (RunBand& band : bands) {
        band.weights = turn.transpose() * band.weights;
        band.regressors *= turn;
    }
}

} // namespace

std::vector<RunBand> bandsOf(const std::vector<RunFit>& fits, const ContrastWeights& contrast) {
    std::vector<RunBand> bands;
    bool anyWhitened = false;
    for (std::size_t run = 0; run < fits.size(); ++run) {
        const Matrix& onBasis = contrast.runs[run];
        if (onBasis.norm() == 0) continue;
        const RunFit& fit = fits[run];
        const bool whitened = fit.noise.kind == NoiseKind::Band;
        anyWhitened = anyWhitened || whitened;
        const Matrix onEstimates = onBasis * fit.toEstimates;
        bands.push_back(
            {.run = run,
             .weights = sideBySide(onEstimates, onBasis * fit.basis.constantShare() * (fit.centred ? 1 : 0)),
             .regressors = whitened ? Matrix(fit.whitening.columns.leftCols(onBasis.cols()) * onEstimates.transpose())
                                    : Matrix(fit.basis.q * onBasis.transpose())});
    }
    if (anyWhitened && contrast.isF) separateBands(bands);
    for (RunBand& band : bands) measureBands(band, fits[band.run]);
    return bands;
}

} // namespace boldscope
