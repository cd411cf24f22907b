#include "compute/glm/contrast.hpp"

namespace boldscope {
namespace {

/// Returns the correlations among the effects of a contrast's rows in one run, were the noise white.
Matrix correlationOfRows(const RunBand& band) {
    Matrix unit = band.regressors;
    for (auto column : unit.colwise()) column.normalize();
    return unit.transpose() * unit;
}

/// Adds one run to the maps, and returns the variance that it added to each voxel. AR(1) returns none.
Buffer<float> addRun(Backend& backend, const RunFit& fit, const RunBand& band, In mean, const ContrastMaps& maps) {
    const auto weights = uploadMatrix(backend, band.weights);
    backend.run(AddEffect{.estimates = fit.estimates,
                          .mean = mean,
                          .offset = fit.series.slice(0, 1),
                          .weights = weights,
                          .effect = maps.effect});
    if (fit.noise.kind == NoiseKind::Ar1) {
        backend.run(AddAr1Covariance{.lagWeight = fit.ar1.lagWeight,
                                     .whitenedSquares = fit.lagProducts,
                                     .spectrum = fit.ar1.spectrum,
                                     .mean = mean,
                                     .weights = weights,
                                     .dof = static_cast<float>(fit.basis.dof()),
                                     .covariance = maps.covariance});
        return {};
    }
    Matrix bothSides = 2 * band.lags;
    bothSides.col(0) /= 2;
    const auto share = backend.allocate(1, fit.series.columns);
    backend.run(AddCovariance{.products = fit.lagProducts,
                              .mean = mean,
                              .lagWeights = uploadMatrix(backend, bothSides),
                              .correlation = uploadMatrix(backend, correlationOfRows(band)),
                              .covariance = maps.covariance,
                              .share = share});
    return share;
}

/// Returns the degrees of freedom of the runs' summed variances (Satterthwaite 1946, Biometrics Bulletin 2:110), where
/// each run counts by its median voxel. The rows of an F contrast are combined by their harmonic mean.
double dofOfBands(Backend& backend, const std::vector<RunBand>& bands, const std::vector<Buffer<float>>& shares) {
    Eigen::ArrayXd variance = Eigen::ArrayXd::Zero(bands[0].dof.size());
    Eigen::ArrayXd uncertainty = variance;
    for (std::size_t i = 0; i < bands.size(); ++i) {
        const float typical = bands.size() == 1 ? 1 : quantile(backend.downloadRow(shares[i]), 0.5);
        const Eigen::ArrayXd power = bands[i].regressors.colwise().squaredNorm();
        const Eigen::ArrayXd own = std::max(typical, std::numeric_limits<float>::min()) / power.sum() * power;
        variance += own;
        uncertainty += own.square() / bands[i].dof.array();
    }
    return 1 / (uncertainty / variance.square()).mean();
}

/// Says whether the fit has already made this contrast's t map.
bool testsLastColumn(const std::vector<RunFit>& fits, const ContrastWeights& contrast) {
    const Matrix& weights = contrast.runs[0];
    return !contrast.isF && fits.size() == 1 && fits[0].lastT.given() &&
           weights.leftCols(weights.cols() - 1).norm() < 1e-9 * weights(0, weights.cols() - 1);
}

} // namespace

StatMap ContrastMaps::download(Backend& backend, const std::string& name) const {
    StatMap map{.name = name,
                .distribution = distribution,
                .statistic = backend.downloadRow(statistic),
                .components = components};
    map.z = distribution.toZ(map.statistic);
    if (distribution.kind == StatisticKind::T) {
        map.effect = backend.downloadRow(effect);
        map.variance = backend.downloadRow(covariance);
    }
    return map;
}

ContrastMaps evaluateContrast(Backend& backend, const std::vector<RunFit>& fits, const ContrastWeights& contrast,
                              bool inPercent) {
    const Index voxels = fits[0].series.columns;
    const Index rows = contrast.runs[0].rows();
    const std::vector<RunBand> bands = bandsOf(fits, contrast);
    ContrastMaps maps{.distribution = {.kind = contrast.isF ? StatisticKind::F : StatisticKind::T,
                                       .effectDof = static_cast<double>(rows)},
                      .effect = backend.zeros(rows, voxels),
                      .covariance = backend.zeros(triangle(rows), voxels),
                      .components = contrast.isF ? backend.allocate(rows, voxels) : Buffer<float>()};
    std::vector<Buffer<float>> shares;
    bool anyBand = false;
    for (const RunBand& band : bands) {
        const RunFit& fit = fits[band.run];
        shares.push_back(addRun(backend, fit, band, inPercent ? In(fit.mean) : In(), maps));
        // Under the models that are there for comparison, degrees of freedom add up as they do in other programs.
        maps.distribution.dof += fit.basis.dof();
        anyBand = anyBand || fit.noise.kind == NoiseKind::Band;
    }
    if (anyBand) maps.distribution.dof = dofOfBands(backend, bands, shares);
    if (testsLastColumn(fits, contrast)) {
        maps.statistic = fits[0].lastT;
        return maps;
    }
    maps.statistic = backend.allocate(1, voxels);
    backend.run(Statistic{.effect = maps.effect,
                          .covariance = maps.covariance,
                          .components = maps.components,
                          .statistic = maps.statistic});
    return maps;
}

ContrastNoise noiseOf(Backend& backend, const std::vector<RunFit>& fits, const ContrastWeights& contrast,
                      bool inPercent) {
    const std::vector<RunBand> bands = bandsOf(fits, contrast);
    const auto scansOf = [&](const RunBand& band) {
        return band.regressors.rows() - (fits[band.run].noise.kind == NoiseKind::Ar1 ? 1 : 0);
    };
    Index scans = 0;
    for (const RunBand& band : bands) scans += scansOf(band);
    ContrastNoise noise{.residuals = backend.allocate(scans, fits[0].series.columns),
                        .regressors = Matrix(scans, contrast.runs[0].rows())};
    Index first = 0;
    for (const RunBand& band : bands) {
        const RunFit& fit = fits[band.run];
        const Out own = noise.residuals.slice(first, scansOf(band));
        backend.run(Residuals{.in = fit.residuals(),
                              .lagWeight = fit.ar1.lagWeight,
                              .mean = inPercent ? In(fit.mean) : In(),
                              .residuals = own});
        const auto toBand = toeplitzRoot(band.lags.colwise().mean(), own.rows).upload(backend);
        backend.run(Residuals{.in = {.series = own, .filter = toBand}, .residuals = own});
        noise.regressors.middleRows(first, own.rows) = band.regressors.bottomRows(own.rows);
        first += own.rows;
    }
    return noise;
}

} // namespace boldscope
