#include "compute/glm/glm.hpp"

namespace boldscope {
namespace {

bool usesLaggedProjections(NoiseModel noise) { return noise.order == 1 && !noise.pooled; }

} // namespace

Buffer<float> RunFit::residuals(Backend& backend, bool whitened, float length) const {
    const In taps = whitened ? In(filter) : In();
    auto out = backend.allocate(series.rows - std::max<Index>(taps.rows - 1, 0), series.columns);
    backend.run(Residuals{.series = series,
                          .basisRows = basisRows,
                          .projections = projections,
                          .filter = taps,
                          .centred = centred,
                          .length = length,
                          .residuals = out});
    return out;
}

Fitter::Fitter(Backend& backend, Basis basis, NoiseModel noise)
    : backend_(backend), basis_(std::move(basis)), noise_(noise) {
    Matrix columns = noise.order == 0 ? basis_.q : whiteningBasis(basis_);
    rank_ = static_cast<int>(columns.cols());
    rows_ = uploadMatrix(backend, basis_.q.transpose());
    if (basis_.spansConstant()) {
        Matrix share = Matrix::Zero(1, rank_);
        share.rightCols(basis_.q.cols()) = basis_.constantShare().transpose();
        constantShare_ = uploadMatrix(backend, share);
    }
    if (noise.order > 0) {
        const std::vector<Matrix> grams = laggedGrams(columns, noise.order);
        correction_ = uploadMatrix(backend, biasCorrection(basis_, grams));
        grams_ = uploadMatrix(backend, gramBlocks(grams));
        ends_ = uploadMatrix(backend, endBlocks(columns, noise.order));
        if (usesLaggedProjections(noise)) {
            lagGram_ = uploadMatrix(backend, grams[1] / 2);
            columns = sideBySide(columns, neighbourSums(columns, 1));
        }
    }
    columns_ = uploadMatrix(backend, columns);
}

RunFit Fitter::fit(const Buffer<float>& series, const Smoother* pool) const {
    const auto rows = [&](Index count) { return backend_.allocate(count, series.columns); };
    const Index retained = basis_.retained;
    const auto projections = rows(columns_.columns);
    RunFit fit{.basis = basis_,
               .centred = constantShare_.given(),
               .series = series,
               .basisRows = rows_,
               .projections = projections.part(rank_ - rows_.rows, rows_.rows),
               .estimates = projections.part(rank_ - retained, retained),
               .residualSquares = rows(1),
               .mean = rows(1)};
    if (noise_.order == 0 && retained == 1) fit.lastT = rows(1);
    const auto lagProduct = usesLaggedProjections(noise_) ? rows(1) : Buffer<float>();
    backend_.run(FitOls{.series = series,
                        .basis = columns_,
                        .constantShare = constantShare_,
                        .rank = rank_,
                        .scans = static_cast<float>(basis_.keptScans()),
                        .dof = static_cast<float>(basis_.dof()),
                        .projections = projections,
                        .residualSquares = fit.residualSquares,
                        .mean = fit.mean,
                        .lastT = fit.lastT,
                        .lagProduct = lagProduct});
    if (noise_.order == 0) return fit;

    fit.filter = rows(noise_.order + 1);
    const auto sides = rows(rank_ + 1);
    const Whitened whitened{fit.filter, sides.slice(0, rank_), sides.slice(rank_, 1)};
    if (usesLaggedProjections(noise_)) {
        backend_.run(ProjectWhitenedAr1{.series = series,
                                        .basis = columns_,
                                        .projections = projections,
                                        .residualSquares = fit.residualSquares,
                                        .lagProduct = lagProduct,
                                        .lagGram = lagGram_,
                                        .correction = correction_,
                                        .out = whitened});
    } else {
        const int order = noise_.order;
        auto lags = rows(order + 1);
        backend_.run(ResidualCorrelation{.series = series,
                                         .basisRows = rows_,
                                         .projections = fit.projections,
                                         .correction = correction_,
                                         .correlation = lags.slice(1, order),
                                         .weight = lags.slice(0, 1)});
        if (noise_.pooled) lags = pool->fromPacked(lags);
        backend_.run(ProjectWhitened{.series = series,
                                     .basis = columns_,
                                     .correlation = lags.slice(1, order),
                                     .weight = lags.slice(0, 1),
                                     .out = whitened});
    }
    fit.estimates = rows(retained);
    fit.factor = rows(triangle(retained));
    backend_.run(SolveWhitened{.in = whitened,
                               .grams = grams_,
                               .ends = ends_,
                               .estimates = fit.estimates,
                               .factor = fit.factor,
                               .residualSquares = fit.residualSquares});
    return fit;
}

// In smoothed data neighbours share their noise, so the pool must be wider to hold as many independent estimates.
Smoother noisePool(Backend& backend, const Domain& mask, double dataFwhmMm) {
    const Point ofOneVoxel = mask.geometry.voxelSize() * fwhmPerSigma;
    return {backend, mask, (ofOneVoxel.array().square() + std::pow(3 * dataFwhmMm, 2)).sqrt()};
}

ContrastEvaluator::ContrastEvaluator(Backend& backend, const std::vector<RunFit>& fits, const ContrastWeights& contrast)
    : backend_(backend), distribution_{contrast.isF ? StatisticKind::F : StatisticKind::T, 0,
                                       static_cast<double>(contrast.runs[0].rows())},
      weights_(fits.size()),
      testsLastColumn_(!contrast.isF && fits.size() == 1 && fits[0].lastT.given() && contrast.runs[0](0, 0) > 0) {
    const std::vector<Matrix>& weights = contrast.runs;
    for (std::size_t run = 0; run < fits.size(); ++run) {
        if (weights[run].norm() == 0) continue;
        const Basis& basis = fits[run].basis;
        const Vector share = basis.constantShare().tail(basis.retained) * (fits[run].centred ? 1 : 0);
        weights_[run] = uploadMatrix(backend, sideBySide(weights[run], weights[run] * share));
        distribution_.dof += basis.dof();
    }
}

ContrastEvaluator::Maps ContrastEvaluator::evaluate(const std::vector<RunFit>& fits, bool inPercent) const {
    const Index voxels = fits[0].series.columns;
    const auto rows = static_cast<Index>(distribution_.effectDof);
    Maps maps{backend_.zeros(rows, voxels), backend_.zeros(triangle(rows), voxels),
              testsLastColumn_ ? fits[0].lastT : backend_.allocate(1, voxels)};
    for (std::size_t run = 0; run < fits.size(); ++run) {
        if (!weights_[run].given()) continue;
        const RunFit& fit = fits[run];
        backend_.run(AddContrast{.estimates = fit.estimates,
                                 .factor = fit.factor,
                                 .residualSquares = fit.residualSquares,
                                 .mean = inPercent ? In(fit.mean) : In(),
                                 .offset = fit.series.slice(0, 1),
                                 .weights = weights_[run],
                                 .dof = static_cast<float>(fit.basis.dof()),
                                 .effect = maps.effect,
                                 .covariance = maps.covariance});
    }
    if (!testsLastColumn_)
        backend_.run(Statistic{.effect = maps.effect,
                               .covariance = maps.covariance,
                               .isF = distribution_.kind == StatisticKind::F,
                               .statistic = maps.statistic});
    return maps;
}

StatMap ContrastEvaluator::download(const std::string& name, const Maps& maps) const {
    StatMap map{name, distribution_, backend_.downloadRow(maps.statistic)};
    map.z = distribution_.toZ(map.statistic);
    if (distribution_.kind == StatisticKind::T) {
        map.effect = backend_.downloadRow(maps.effect);
        map.variance = backend_.downloadRow(maps.covariance);
    }
    return map;
}

Vector filtered(const Vector& series, const Vector& filter) {
    Vector out = Vector::Zero(series.size());
    for (Index lag = 0; lag < filter.size(); ++lag)
        out.tail(series.size() - lag) += filter[lag] * series.head(series.size() - lag);
    return out;
}

Vector fittedSeries(const Basis& basis, const Vector& series, const Vector& filter) {
    const Matrix columns = whiteningBasis(basis);
    const Index order = filter.size() - 1;
    // Σ⁻¹ = AᵀA − BᵀB, as in the kernel.
    Matrix overhang = Matrix::Zero(order, order);
    for (Index m = 0; m < order; ++m) overhang.row(m).head(order - m) = filter.tail(order - m).transpose();
    Matrix both = sideBySide(columns, series);
    const Matrix start = overhang * Matrix(both.topRows(order));
    for (Index column = 0; column < both.cols(); ++column) both.col(column) = filtered(both.col(column), filter);
    const Matrix gram = Matrix(both.transpose() * both) - Matrix(start.transpose() * start);
    const Index count = columns.cols();
    const Vector estimates =
        pseudoInverse(gram.topLeftCorner(count, count), 1e-12) * Vector(gram.col(count).head(count));
    return basis.q * Vector(estimates.tail(basis.q.cols()));
}

} // namespace boldscope
