#include "compute/registration/motion.hpp"

#include "compute/core/parallel.hpp"
#include "compute/preprocess/brain_mask.hpp"

#include <numeric>

namespace boldscope {
namespace {

constexpr int fewestSlices = 6;
constexpr double leastAgreement = 0.5;
constexpr double coarsestSpacingMm = 13;

} // namespace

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
    const double coarsestMm = coarsestSpacingMm * headScale(reference.geometry);
    double spacing = reference.geometry.voxelSize().minCoeff();
    for (Volumes level = reference; levels_.empty() || spacing < coarsestMm; spacing *= 2) {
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

Vector framewiseDisplacement(const Matrix& parameters, double headScale) {
    const double headRadiusMm = 50 * headScale;
    Vector displacement = Vector::Zero(parameters.rows());
    for (Index scan = 1; scan < parameters.rows(); ++scan) {
        const Vector change = (parameters.row(scan) - parameters.row(scan - 1)).cwiseAbs();
        displacement[scan] = change.head(3).sum() + headRadiusMm * change.tail(3).sum();
    }
    return displacement;
}

} // namespace boldscope
