#include "compute/registration/coregistration.hpp"

#include "compute/preprocess/brain_mask.hpp"

#include <numbers>

namespace boldscope {
namespace {

struct Round {
    double spacingMm;
    bool mayStretch;
    int iterations;
    std::size_t survivors;
};

/// Many starts are tried briefly on a coarse grid, and fewer go on at each finer one.
constexpr std::array rounds{Round{8, false, 3, 24}, Round{8, true, 14, 6}, Round{5, true, 16, 2},
                            Round{3, true, 30, 1}};
/// Templates are larger than most heads.
constexpr double usualHeadSize = 0.93;
constexpr double searchStepMm = 16;
constexpr double crownToBaseMm = 135;
constexpr double farthestFromHeadMm = 70;
/// Images of unlike contrast agree less than like ones, even where they are aligned.
constexpr double leastAgreementAcrossContrasts = 0.3;
constexpr double leastAgreementWithinContrast = 0.5;

/// The centre of the top of a head, where the brain is, however much neck the image has.
Point crownCentre(const Image& image) {
    const float level = tissueLevel(image.values);
    std::vector<Point> tissue;
    for (Index voxel = 0; voxel < std::ssize(image.values); ++voxel) {
        if (image.values[voxel] > level) tissue.push_back(image.geometry.worldOf(voxel));
    }
    if (tissue.empty()) return image.geometry.centre();
    std::ranges::sort(tissue, {}, [](const Point& point) { return -point.z(); });
    const double base = tissue[tissue.size() / 500].z() - crownToBaseMm;
    std::erase_if(tissue, [=](const Point& point) { return point.z() < base; });
    Point sum = Point::Zero();
    for (const Point& point : tissue) sum += point;
    return sum / static_cast<double>(tissue.size());
}

std::vector<Alignment> searchStarts(const Point& brainCentre, const Point& headCentre, double size) {
    const Transform resized =
        Eigen::Translation3d(brainCentre) * Eigen::Scaling(size) * Eigen::Translation3d(-brainCentre);
    std::vector<Alignment> starts{{}};
    for (int i = 0; i < 27; ++i) {
        const Point shift = searchStepMm * Eigen::Vector3i(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1).cast<double>();
        if (shift.norm() > 1.5 * searchStepMm) continue;
        for (const Point& turn : {Point(0, 0, 0), Point(14, 0, 0), Point(-14, 0, 0), Point(0, 14, 0), Point(0, -14, 0),
                                  Point(0, 0, 14), Point(0, 0, -14)}) {
            starts.push_back({rigidTransform(headCentre - brainCentre + shift, turn, brainCentre) * resized});
        }
    }
    return starts;
}

/// A grid around the brain with the reference's axes and cubic voxels.
Geometry gridAround(const Domain& brain, double spacingMm) {
    Eigen::AlignedBox3d box;
    for (std::size_t slot = 0; slot < brain.voxels.size(); slot += 1 + brain.voxels.size() / 50000) {
        box.extend(brain.geometry.place(brain.voxels[slot]).cast<double>());
    }
    const Point step = Point::Constant(spacingMm).cwiseQuotient(brain.geometry.voxelSize());
    constexpr int rim = quadratureRadius + 2;
    const Eigen::Vector3i size = box.sizes().cwiseQuotient(step).cast<int>().array() + 2 * rim + 1;
    return {{size.x(), size.y(), size.z()},
            brain.geometry.toWorld * Eigen::Translation3d(box.min() - rim * step) * Eigen::Scaling(step),
            brain.geometry.space};
}

/// The reference on a grid, counted only in and just around the brain.
PhaseTarget targetOn(Backend& backend, const Geometry& grid, const Volumes& reference, const Image& inBrain) {
    const Image weight = inBrain.onGrid(grid);
    const auto grown = dilated({weight.values.begin(), weight.values.end()}, grid.shape);
    const auto sampled = Resampler::forFilters(backend, shrunk(backend, reference, 0.7 * grid.voxelSize().x()), {0},
                                               {Transform::Identity()}, grid);
    return {backend, grid, sampled, backend.upload(std::vector<float>(grown.begin(), grown.end()))};
}

bool plausible(const Transform& transform) {
    const Point stretch = transform.linear().colwise().norm();
    const double cosineOfTurn = (transform.linear().colwise().normalized().trace() - 1) / 2;
    return stretch.minCoeff() > 0.65 && stretch.maxCoeff() < 1.35 && cosineOfTurn > 0.6;
}

} // namespace

Transform rigidTransform(const Point& shiftMm, const Point& turnDegrees, const Point& centre) {
    const Point turn = turnDegrees * std::numbers::pi / 180;
    return Transform(Eigen::Translation3d(centre + shiftMm) * Eigen::AngleAxisd(turn.z(), Point::UnitZ()) *
                     Eigen::AngleAxisd(turn.y(), Point::UnitY()) * Eigen::AngleAxisd(turn.x(), Point::UnitX()) *
                     Eigen::Translation3d(-centre));
}

Alignment coregister(Backend& backend, const Image& reference, const Domain& brain, const Image& moving,
                     const Coregistration& options) {
    const Volumes fixed = shrunk(backend, {reference.geometry, backend.upload(reference.values)}, 1.7);
    const Volumes fine = shrunk(backend, {moving.geometry, backend.upload(moving.values)}, 1.7);
    const Image inBrain = brain.filled();
    const auto centreOf = [&](const Volumes& volumes) {
        const Volumes coarse = shrunk(backend, volumes, 6);
        return crownCentre({coarse.geometry, backend.downloadRow(coarse.scans)});
    };
    const Point headCentre = centreOf(fine);
    std::vector<Alignment> candidates =
        options.start ? std::vector{Alignment{*options.start}}
                      : searchStarts(centreOf(fixed), headCentre, options.affine ? usualHeadSize : 1);
    for (const Round& round : rounds) {
        const Geometry grid = gridAround(brain, round.spacingMm);
        targetOn(backend, grid, fixed, inBrain)
            .refine(shrunk(backend, fine, 0.7 * round.spacingMm), std::vector<int>(candidates.size(), 0), candidates,
                    {.affine = options.affine && round.mayStretch,
                     .ignorePolarity = options.ignorePolarity,
                     .mostIterations = round.iterations,
                     .toleranceMm = 0.005 * round.spacingMm});
        for (Alignment& candidate : candidates) {
            // A sliver of overlap can agree well by chance.
            if (!plausible(candidate.transform) ||
                (candidate.transform * grid.centre() - headCentre).norm() > farthestFromHeadMm)
                candidate.agreement = 0;
        }
        std::ranges::stable_sort(candidates, std::greater<>(), &Alignment::agreement);
        candidates.resize(std::min(candidates.size(), round.survivors));
    }
    return candidates[0];
}

bool isGoodFit(const Alignment& alignment, const Coregistration& options) {
    return alignment.agreement >
           (options.ignorePolarity ? leastAgreementAcrossContrasts : leastAgreementWithinContrast);
}

} // namespace boldscope
