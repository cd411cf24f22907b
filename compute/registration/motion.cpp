#include "compute/registration/motion.hpp"

#include "compute/core/parallel.hpp"

#include <numeric>

namespace boldscope {
namespace {

constexpr int fewestSlices = 6;
constexpr double leastAgreement = 0.5;
constexpr double coarsestSpacingMm = 13;

int leadingOutliers(const std::vector<float>& means) {
    // The first scans are held against those soon after them, or slow drift would pass for saturation.
    std::vector<float> early(means.begin(), means.begin() + std::min<Index>(std::ssize(means), 50));
    const float median = quantile(early, 0.5);
    for (float& value : early) value = std::abs(value - median);
    const float spread = std::max(quantile(early, 0.5) / 0.6745F, 1e-6F * std::abs(median));
    int count = 0;
    while (count < std::ssize(early) / 2 && means[count] - median > 3.5F * spread) ++count;
    return count;
}

} // namespace

ScanSurvey surveyScans(In onHost) {
    // Stretches of one cache line, a prime distance apart: any part of the head, at a sixteenth of the cost.
    const Index stretch = std::min<Index>(16, onHost.columns);
    const Index step = onHost.columns < 8192 ? stretch : 251 * std::max<Index>(1, onHost.columns / 100000);
    const Index stretches = (onHost.columns - stretch) / step + 1;
    Eigen::MatrixXf sample(stretches * stretch, onHost.rows);
    std::vector<float> means(onHost.rows);
    parallelFor(onHost.rows, [&](Index scan) {
        for (Index i = 0; i < stretches; ++i)
            std::copy_n(onHost.row(scan) + i * step, stretch, &sample(i * stretch, scan));
        means[scan] = sample.col(scan).mean();
    });
    ScanSurvey survey{leadingOutliers(means)};
    const Index steady = onHost.rows - survey.unsteady;
    const Index picks = std::min<Index>(steady, 15);
    Eigen::VectorXf median(sample.rows());
    parallelFor(sample.rows(), [&](Index voxel) {
        std::vector<float> values(picks);
        for (Index i = 0; i < picks; ++i) values[i] = sample(voxel, survey.unsteady + i * steady / picks);
        median[voxel] = quantile(std::move(values), 0.5);
    });
    (sample.rightCols(steady).colwise() - median).colwise().squaredNorm().minCoeff(&survey.typical);
    survey.typical += survey.unsteady;
    return survey;
}

std::optional<std::string> whyNotRegistrable(const Image& reference) {
    const Shape shape = reference.geometry.shape;
    if (const int slices = std::min({shape.x, shape.y, shape.z}); slices < fewestSlices) {
        return "it has " + std::to_string(slices) + (slices == 1 ? " slice" : " slices") + ", and realignment needs " +
               std::to_string(fewestSlices);
    }
    if (10 * std::ranges::count_if(reference.values, [](float value) { return value != 0; }) < shape.voxels()) {
        return "only a few regions hold data, and their fixed edges hide any motion";
    }
    return std::nullopt;
}

MotionEstimator::MotionEstimator(Backend& backend, const Volumes& reference) : backend_(backend) {
    double spacing = reference.geometry.voxelSize().minCoeff();
    for (Volumes level = reference; levels_.empty() || spacing < coarsestSpacingMm; spacing *= 2) {
        const Volumes next = shrunk(backend, level, spacing);
        if (!levels_.empty() && next.geometry.shape == level.geometry.shape) break;
        level = next;
        levels_.emplace_back(
            spacing, PhaseTarget(backend, level.geometry,
                                 Resampler::forFilters(backend, level, {0}, {Transform::Identity()}, level.geometry)));
    }
}

std::vector<Alignment> MotionEstimator::estimate(const Volumes& run) const {
    std::vector<int> scans(run.scans.rows);
    std::iota(scans.begin(), scans.end(), 0);
    std::vector<Volumes> pyramid{run};
    for (std::size_t level = 1; level < levels_.size(); ++level)
        pyramid.push_back(shrunk(backend_, pyramid.back(), levels_[level].first));
    std::vector<Alignment> alignments(scans.size());
    for (Index level = std::ssize(levels_) - 1; level >= 0; --level) {
        const auto& [spacing, target] = levels_[level];
        target.refine(pyramid[level], scans, alignments, {.toleranceMm = spacing * (level == 0 ? 0.004 : 0.04)});
    }
    for (Alignment& alignment : alignments)
        alignment.converged = alignment.converged && alignment.agreement > leastAgreement;
    return alignments;
}

// The field of view is convex, so along each row the voxels that stay in it form one stretch.
std::vector<char> alwaysInView(const Geometry& run, const std::vector<Transform>& transforms, const Geometry& grid) {
    std::vector<Transform> maps;
    const Transform toRun = run.toWorld.inverse();
    for (const Transform& transform : transforms) maps.push_back(toRun * transform * grid.toWorld);
    std::vector<char> inView(grid.shape.voxels());
    constexpr double reach = 0.499;
    parallelFor(Index{grid.shape.y} * grid.shape.z, [&](Index row) {
        const Point start = grid.place(row * grid.shape.x).cast<double>();
        double first = 0;
        double last = grid.shape.x - 1;
        for (const Transform& map : maps) {
            const Point origin = map * start;
            for (int axis = 0; axis < 3; ++axis) {
                const double perVoxel = 1 / (map(axis, 0) + 1e-12);
                const double enters = (-reach - origin[axis]) * perVoxel;
                const double leaves = (run.shape[axis] - 1 + reach - origin[axis]) * perVoxel;
                first = std::max(first, std::min(enters, leaves));
                last = std::min(last, std::max(enters, leaves));
            }
        }
        if (first > last) return;
        const auto begin = inView.begin() + row * grid.shape.x;
        std::fill(begin + static_cast<Index>(std::ceil(first)), begin + static_cast<Index>(last) + 1, 1);
    });
    return inView;
}

Matrix motionParameters(const std::vector<Alignment>& alignments, const Point& centre) {
    Matrix parameters(alignments.size(), 6);
    for (Index scan = 0; scan < parameters.rows(); ++scan) {
        const Transform& transform = alignments[scan].transform;
        const Eigen::AngleAxisd turn(transform.linear());
        parameters.block<1, 3>(scan, 0) = transform * centre - centre;
        parameters.block<1, 3>(scan, 3) = turn.angle() * turn.axis();
    }
    return parameters;
}

Vector framewiseDisplacement(const Matrix& parameters) {
    constexpr double headRadiusMm = 50;
    Vector displacement = Vector::Zero(parameters.rows());
    for (Index scan = 1; scan < parameters.rows(); ++scan) {
        const Vector change = (parameters.row(scan) - parameters.row(scan - 1)).cwiseAbs();
        displacement[scan] = change.head(3).sum() + headRadiusMm * change.tail(3).sum();
    }
    return displacement;
}

} // namespace boldscope
