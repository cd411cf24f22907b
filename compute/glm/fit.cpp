#include "compute/glm/fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <utility>

namespace boldscope {
namespace {

/// Returns the upper triangle that makes independent columns orthonormal, in their order. A whitening filter is too
/// well conditioned for this quick way to lose a digit that the kernels would keep.
Matrix orthonormaliser(const Matrix& columns) {
    Matrix gram = Matrix::Zero(columns.cols(), columns.cols());
    gram.selfadjointView<Eigen::Lower>().rankUpdate(columns.transpose());
    return gram.llt().matrixU().solve(Matrix::Identity(gram.rows(), gram.cols()));
}

} // namespace

FitResiduals RunFit::residuals() const {
    return {.series = series,
            .basisRows = basisRows,
            .projections = projections,
            .filter = whitening.tables,
            .centred = centred};
}

Fitter::Fitter(Backend& backend, Basis basis, NoiseModel noise)
    : backend_(backend), basis_(std::move(basis)), noise_(noise),
      toEstimates_(Matrix::Identity(basis_.q.cols(), basis_.q.cols())) {
    assert(noise.kind == NoiseKind::White || basis_.spansConstant());
    Matrix columns = basis_.q;
    if (noise.kind != NoiseKind::White) correction_ = biasCorrection(basis_, noise.order);
    if (noise.kind == NoiseKind::Ar1) {
        // With an indicator for each censored scan, the fit is the exact generalised least squares of the other scans.
        Matrix indicators = Matrix::Zero(columns.rows(), std::ssize(basis_.censored));
        for (Index i = 0; i < indicators.cols(); ++i) indicators(basis_.censored[i], i) = 1;
        columns = sideBySide(columns, indicators);
        const Eigen::SelfAdjointEigenSolver<Matrix> solver(columns.transpose() * neighbourSums(columns, 1));
        columns *= solver.eigenvectors();
        toEstimates_ = solver.eigenvectors().topRows(basis_.q.cols());
        Matrix spectrum(columns.cols(), 3);
        spectrum << solver.eigenvalues().array() - 2, columns.topRows(1).transpose(), columns.bottomRows(1).transpose();
        spectrum_ = uploadMatrix(backend, spectrum);
    }
    rows_ = uploadMatrix(backend, columns.transpose());
    if (basis_.spansConstant()) constantShare_ = uploadMatrix(backend, basis_.kept().transpose() * columns);
    if (noise.kind == NoiseKind::Ar1) columns = sideBySide(columns, neighbourSums(columns, 1));
    columns_ = uploadMatrix(backend, columns);
}

RunFit Fitter::fit(const Buffer<float>& series, Indices sample) const {
    if (noise_.kind == NoiseKind::Band) return underOneFilter(series, sample);
    return noise_.kind == NoiseKind::Ar1 ? underAr1(series) : leastSquares(series);
}

RunFit Fitter::leastSquares(const Buffer<float>& series, Out lagProduct) const {
    const auto rows = [&](Index count) { return backend_.allocate(count, series.columns); };
    const auto projections = rows(columns_.columns);
    RunFit fit{.basis = basis_,
               .noise = noise_,
               .centred = constantShare_.given(),
               .series = series,
               .basisRows = rows_,
               .projections = projections.part(0, rows_.rows),
               .estimates = projections,
               .toEstimates = toEstimates_,
               .lagProducts = rows(1),
               .mean = rows(1),
               .lastT = noise_.kind == NoiseKind::White ? rows(1) : Buffer<float>()};
    backend_.run(FitOls{.series = series,
                        .basis = columns_,
                        .constantShare = constantShare_,
                        .rank = static_cast<int>(rows_.rows),
                        .scans = static_cast<float>(basis_.keptScans()),
                        .dof = static_cast<float>(basis_.dof()),
                        .projections = projections,
                        .residualSquares = fit.lagProducts,
                        .mean = fit.mean,
                        .lastT = fit.lastT,
                        .lagProduct = lagProduct});
    return fit;
}

RunFit Fitter::underAr1(const Buffer<float>& series) const {
    const auto lagProduct = backend_.allocate(1, series.columns);
    RunFit fit = leastSquares(series, lagProduct);
    const auto onBothBases = std::exchange(fit.estimates, backend_.allocate(rows_.rows, series.columns));
    fit.ar1 = {.lagWeight = backend_.allocate(1, series.columns), .spectrum = spectrum_};
    backend_.run(FitAr1{.series = series,
                        .projections = onBothBases,
                        .residualSquares = fit.lagProducts,
                        .lagProduct = lagProduct,
                        .spectrum = spectrum_,
                        .correction = uploadMatrix(backend_, correction_),
                        .lagWeight = fit.ar1.lagWeight,
                        .estimates = fit.estimates,
                        .whitenedSquares = fit.lagProducts});
    return fit;
}

RunFit Fitter::underOneFilter(const Buffer<float>& series, Indices sample) const {
    Buffer<float> picked = series;
    if (sample.given()) {
        picked = backend_.allocate(series.rows, sample.columns);
        backend_.run(PickVoxels{.series = series, .voxels = sample, .picked = picked});
    }
    RunFit fit = leastSquares(picked);
    const auto plainProducts = backend_.allocate(noise_.order + 1, picked.columns);
    backend_.run(LagProducts{.in = fit.residuals(), .products = plainProducts});
    const Vector kept = basis_.kept();
    const Matrix withDerivatives = sideBySide(basis_.q, basis_.derivatives);

    auto& [filter, tables, whitened] = fit.whitening;
    filter = whiteningFilter(meanAutocorrelation(backend_.download(plainProducts), correction_), kept);
    whitened = filter.apply(withDerivatives);
    const Matrix toOrthonormal = orthonormaliser(whitened);
    whitened = whitened * toOrthonormal.triangularView<Eigen::Upper>();

    // Filtering the columns backwards spares filtering the series, and one more column sums each for its mean.
    const Index count = whitened.cols();
    const auto projections = backend_.allocate(count + 1, series.columns);
    fit.series = series;
    fit.mean = backend_.allocate(1, series.columns);
    fit.lagProducts = backend_.allocate(noise_.bandLags + 1, series.columns);
    backend_.run(FitOls{.series = series,
                        .basis = uploadMatrix(backend_, sideBySide(filter.applyTransposed(whitened), kept)),
                        .constantShare = uploadMatrix(backend_, Vector::Unit(count + 1, count).transpose()),
                        .rank = static_cast<int>(count + 1),
                        .scans = static_cast<float>(basis_.keptScans()),
                        .projections = projections,
                        .residualSquares = fit.lagProducts.slice(0, 1),
                        .mean = fit.mean});
    fit.projections = projections.part(0, count);
    fit.estimates = projections.part(0, basis_.q.cols());
    fit.toEstimates = toOrthonormal.topLeftCorner(basis_.q.cols(), basis_.q.cols());
    fit.basisRows =
        uploadMatrix(backend_, Matrix(withDerivatives * toOrthonormal.triangularView<Eigen::Upper>()).transpose());
    tables = filter.upload(backend_);
    backend_.run(LagProducts{.in = fit.residuals(), .products = fit.lagProducts});
    return fit;
}

void scaleToUnitLength(Backend& backend, const Buffer<float>& series) {
    backend.run(Residuals{.in = {.series = series}, .length = 1, .residuals = series});
}

Vector fittedSeries(const Basis& basis, const Vector& series, const TimeFilter& whitening) {
    const Matrix whitened = whitening.apply(basis.q);
    const Matrix toOrthonormal = orthonormaliser(whitened);
    const Vector projections = toOrthonormal.transpose() * Vector(whitened.transpose() * whitening.apply(series));
    return basis.q * Vector(toOrthonormal * projections);
}

} // namespace boldscope
