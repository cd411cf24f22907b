#include "compute/inference/transients.hpp"

#include "compute/core/linear_algebra.hpp"
#include "compute/core/parallel.hpp"
#include "compute/glm/distributions.hpp"
#include "compute/preprocess/series.hpp"

#include <boost/random/normal_distribution.hpp>
#include <numeric>
#include <random>

namespace boldscope {
namespace {

/// Noise rarely scores this much, and a pulse that does would pass for slow noise if it stayed in the estimate.
constexpr float conspicuousScore = 4.5F;
constexpr int colourClasses = 5;
constexpr Index simulatedSeries = 1024;
constexpr double calibrationTail = 0.1;

struct Search {
    Buffer<float> scales;
    Buffer<float> best; ///< on the host
};

Search search(Backend& backend, const Buffer<float>& series, const Buffer<float>& correlation,
              const Buffer<float>& squares, int widths) {
    const auto scales = backend.allocate(widths, series.columns);
    const auto best = backend.allocate(3, series.columns);
    backend.run(BoxcarScales{
        .correlation = correlation, .squares = squares, .scans = static_cast<float>(series.rows), .scales = scales});
    backend.run(BestBoxcar{.series = series, .scales = scales, .best = best});
    return {scales, backend.download(best)};
}

/// The stretches to leave out of the noise estimate; nothing if there are none.
Buffer<float> conspicuousStretches(const Buffer<float>& best) {
    const auto stretches = hostBuffer(2, best.columns);
    bool any = false;
    for (Index voxel = 0; voxel < best.columns; ++voxel) {
        const bool skip = std::abs(best.row(2)[voxel]) > conspicuousScore;
        for (int row = 0; row < 2; ++row) stretches.row(row)[voxel] = skip ? best.row(row)[voxel] : -1;
        any = any || skip;
    }
    return any ? stretches : Buffer<float>();
}

double logExceedances(double score) { return std::log(std::max(score, 1.0)) - std::pow(std::max(score, 1.0), 2) / 2; }

/// Returns the taps 1, −φ₁ … −φₚ for correlations at lags 1 to p, by the recursion of Levinson and Durbin. An estimate
/// need not be positive definite: where it all but stops being so, the filter keeps the order that it has reached.
Eigen::VectorXf autoregressiveFilter(const std::vector<float>& correlation) {
    constexpr float largestReflection = 0.97F;
    Eigen::VectorXf filter = Eigen::VectorXf::Unit(std::ssize(correlation) + 1, 0);
    float error = 1;
    for (Index order = 1; order < filter.size(); ++order) {
        float sum = 0;
        for (Index i = 0; i < order; ++i) sum += filter[i] * correlation[order - 1 - i];
        const float reflection = std::clamp(-sum / error, -largestReflection, largestReflection);
        if (order > 1 && reflection != -sum / error) break;
        filter.head(order + 1) += reflection * filter.head(order + 1).reverse().eval();
        error *= 1 - reflection * reflection;
        if (std::abs(reflection) == largestReflection) break;
    }
    return filter;
}

/// Noise with a given autocorrelation, on the host, and what a search of it needs.
struct SimulatedNoise {
    Buffer<float> series;
    Buffer<float> correlation;
    Buffer<float> squares;
};

SimulatedNoise colouredNoise(const Eigen::MatrixXf& innovations, const std::vector<float>& correlation, Index scans) {
    const int order = static_cast<int>(correlation.size());
    SimulatedNoise made{hostBuffer(scans, simulatedSeries), hostBuffer(order, simulatedSeries),
                        hostBuffer(1, simulatedSeries)};
    for (int lag = 0; lag < order; ++lag) std::ranges::fill(rowOf<float>(made.correlation, lag), correlation[lag]);
    const Eigen::VectorXf past = -autoregressiveFilter(correlation).tail(order).reverse();

    constexpr Index together = 128; // their past then stays in the first-level cache
    parallelFor(simulatedSeries / together, [&](Index part) {
        const Index first = part * together;
        Eigen::MatrixXf noise = innovations.middleRows(first, together);
        for (Index scan = order; scan < noise.cols(); ++scan)
            noise.col(scan).noalias() += noise.middleCols(scan - order, order) * past;
        Eigen::VectorXf::Map(made.squares.data + first, together) = noise.rightCols(scans).rowwise().squaredNorm();
        for (Index scan = 0; scan < scans; ++scan)
            std::copy_n(noise.rightCols(scans).col(scan).data(), together, made.series.row(scan) + first);
    });
    return made;
}

/// The best score exceeds s with probability 1 − exp(−K s exp(−s²/2)), the form for a scan statistic's peaks. This
/// finds log K, by searching the noise.
double logSearchSize(Backend& backend, const SimulatedNoise& noise, int widths) {
    auto scores = search(backend, backend.upload(noise.series), backend.upload(noise.correlation),
                         backend.upload(noise.squares), widths)
                      .best.readRow(2);
    for (float& score : scores) score = std::abs(score);
    return std::log(-std::log1p(-calibrationTail)) - logExceedances(quantile(scores, 1 - calibrationTail));
}

/// log K for each voxel, interpolated between classes of voxels whose noise is about equally slow.
std::vector<double> logSearchSizes(Backend& backend, const Buffer<float>& correlation, Index scans, int widths) {
    const Index voxels = correlation.columns;
    std::vector<float> slowness(voxels);
    for (Index lag = 0; lag < std::min<Index>(3, correlation.rows); ++lag) {
        std::ranges::transform(slowness, backend.downloadRow(correlation, lag), slowness.begin(), std::plus<>());
    }
    std::vector<int> ranked;
    for (Index voxel = 0; voxel < voxels; voxel += 1 + voxels / 8192) ranked.push_back(static_cast<int>(voxel));
    std::ranges::sort(ranked, {}, [&](int voxel) { return slowness[voxel]; });

    std::mt19937_64 random(scans);
    boost::random::normal_distribution<float> normal;
    Eigen::MatrixXf innovations(simulatedSeries, scans + 3 * correlation.rows);
    for (float& value : innovations.reshaped()) value = normal(random);
    std::array<double, colourClasses> centres{};
    std::array<double, colourClasses> sizes{};
    const Index members = divideUp(std::ssize(ranked), 20);
    for (int i = 0; i < colourClasses; ++i) {
        const auto own = std::span(ranked).subspan(i * (std::ssize(ranked) - members) / (colourClasses - 1), members);
        std::vector<std::array<int, 2>> corners;
        for (const int voxel : own) corners.push_back({voxel, 0});
        const auto profiles = gatherWindows(backend, correlation, corners, 1, static_cast<int>(correlation.rows));
        std::vector<float> mean(correlation.rows);
        for (Index member = 0; member < members; ++member) {
            for (Index lag = 0; lag < correlation.rows; ++lag)
                mean[lag] += profiles.row(member)[lag] / static_cast<float>(members);
        }
        centres[i] = slowness[own[members / 2]];
        sizes[i] = logSearchSize(backend, colouredNoise(innovations, mean, scans), widths);
    }
    std::vector<double> result(voxels);
    std::ranges::transform(slowness, result.begin(), [&](double value) {
        const auto above = std::upper_bound(centres.begin() + 1, centres.end() - 1, value) - centres.begin();
        const double share = (value - centres[above - 1]) / std::max(centres[above] - centres[above - 1], 1e-9);
        return std::lerp(sizes[above - 1], sizes[above], std::clamp(share, 0.0, 1.0));
    });
    return result;
}

} // namespace

// In smoothed data neighbours share their noise, so the pool must be wider to hold as many independent estimates.
Smoother noisePool(Backend& backend, const Domain& mask, double dataFwhmMm) {
    const Point ofOneVoxel = mask.geometry.voxelSize() * fwhmPerSigma;
    return {backend, mask, (ofOneVoxel.array().square() + std::pow(3 * dataFwhmMm, 2)).sqrt()};
}

Transients findTransients(Backend& backend, const Buffer<float>& residuals, const Smoother& pool, int widths) {
    const Index voxels = residuals.columns;
    widths = static_cast<int>(std::clamp<Index>(residuals.rows / 2, 1, widths));
    Buffer<float> correlation;
    Buffer<float> skipped;
    Search found;
    for (int round = 0; round < 3; ++round) {
        const auto own = backend.allocate(std::max(widths - 1, 1), voxels);
        const auto squares = backend.allocate(1, voxels);
        backend.run(Autocorrelation{.series = residuals,
                                    .skipped = skipped.given() ? backend.upload(skipped) : skipped,
                                    .correlation = own,
                                    .squares = squares});
        correlation = pool.fromPacked(own);
        found = search(backend, residuals, correlation, squares, widths);
        skipped = conspicuousStretches(found.best);
        if (!skipped.given()) break;
    }

    const auto sizes = logSearchSizes(backend, correlation, residuals.rows, widths);
    Transients result{.score = found.best.readRow(2),
                      .firstScan = found.best.readRow(0),
                      .scans = found.best.readRow(1),
                      .p = std::vector<float>(voxels),
                      .z = std::vector<float>(voxels),
                      .scales = found.scales};
    parallelFor(voxels, [&](Index voxel) {
        result.scans[voxel] += 1 - result.firstScan[voxel];
        const double logExpected = sizes[voxel] + logExceedances(std::abs(result.score[voxel]));
        const double logP = logExpected < -30 ? logExpected : std::log(-std::expm1(-std::exp(logExpected)));
        result.p[voxel] = static_cast<float>(std::exp(logP));
        result.z[voxel] = std::copysign(static_cast<float>(zOfLogUpperTail(logP - std::log(2.0))), result.score[voxel]);
    });
    return result;
}

std::vector<float> boxcarBank(Backend& backend, const std::vector<float>& signal, int widths) {
    const auto bank = backend.allocate(1, std::ssize(signal) * widths);
    backend.run(BoxcarBank{.signals = backend.upload(signal), .widths = widths, .bank = bank});
    return backend.downloadRow(bank);
}

} // namespace boldscope
