#include "compute/registration/warp_fit.hpp"

#include "compute/preprocess/brain_mask.hpp"
#include "compute/preprocess/resampling.hpp"
#include "compute/registration/lattice.hpp"
#include "compute/registration/unfolding.hpp"

namespace boldscope {
namespace {

/// An image on the back end, with the brightness that is usual for its tissue.
struct ScaledVolume {
    Volumes volumes;
    float tissue;

    ScaledVolume(Backend& backend, const Image& image)
        : volumes{image.geometry, backend.upload(image.values)},
          tissue(std::max(tissueMedian(image.values), std::numeric_limits<float>::min())) {}
};

/// The images of a registration.
struct WarpProblem {
    Backend& backend;
    ScaledVolume fixed;
    ScaledVolume moving;
    Transform fixedToMoving;
    Volumes inBrain;
    Eigen::AlignedBox3d box;
};

/// The state of a registration at one level.
struct LevelFit {
    Volumes field;
    Buffer<float> pressure;
};

/// Returns how freely each voxel may move: fully in the brain, and ever less around it. From then on, the lattice works
/// only where they may.
Buffer<float> confineToBrain(const WarpProblem& problem, Lattice& lattice, Out first, Out second) {
    constexpr double fadeSigma = 2;
    constexpr float leastFreedom = 0.02F;
    const LineFilter fading = gaussianFilter(fadeSigma);
    lattice.sample(problem.inBrain, {.sampled = first.slice(0, 1)});
    for (int axis = 0; axis < 3; ++axis, std::swap(first, second)) lattice.filter(first, axis, fading, second);
    auto freedom = lattice.zeros(1);
    problem.backend.copyRows(first.slice(0, 1), freedom);
    lattice.keepWhereAbove(problem.backend.download(freedom), leastFreedom);
    return freedom;
}

/// Fits the field of one level. It starts from that of the level before, if there is one.
LevelFit fitLevel(const WarpProblem& problem, const WarpLevel& level, const Volumes& earlier) {
    constexpr int windowRadius = 2;
    constexpr float noiseVariance = 1e-4F; // Tissue has a brightness of 1.
    constexpr float dimmestTissue = 0.3F;
    constexpr float stepVoxels = 0.5F;
    constexpr int slowingSteps = 6;
    constexpr float forceMemory = 0.7F;
    constexpr float lengthMemory = 0.95F;
    constexpr float leastForce = 0.01F;

    Backend& backend = problem.backend;
    Lattice lattice(backend, problem.box, problem.inBrain.geometry.space, level.spacingMm);
    std::array fields{lattice.zeros(3), lattice.zeros(3)};
    if (earlier.scans.given()) {
        const auto gain = static_cast<float>(earlier.geometry.voxelSize().x() / level.spacingMm);
        lattice.sample(earlier, {.gain = gain, .sampled = fields[0]});
        backend.copyRows(fields[0], fields[1]);
    }
    const Volumes moving{lattice.grid, lattice.zeros(1)};
    lattice.sample(shrunk(backend, problem.moving.volumes, level.spacingMm),
                   {.gain = 1 / problem.moving.tissue, .mostBeyondEdge = dimmestTissue, .sampled = moving.scans},
                   problem.fixedToMoving);
    const auto freedom = confineToBrain(problem, lattice, lattice.zeros(3), lattice.zeros(3));

    const Segments part = lattice.part();
    const LineFilter window = boxFilter(windowRadius);
    const LineFilter smoothing = gaussianFilter(level.forceSigma);
    const auto fixed = lattice.zeros(1);
    const auto warped = lattice.zeros(1);
    const auto pressure = lattice.zeros(1);
    const auto history = lattice.zeros(4);
    const auto fixedMoments = lattice.zeros(3);
    const auto first = lattice.zeros(3);
    const auto second = lattice.zeros(3);
    const auto productsWith = [&](In image) {
        backend.run(WindowProducts{.fixed = fixed, .moving = image, .window = window, .part = part, .products = first});
        lattice.filter(first, 1, window, second);
    };
    lattice.sample(shrunk(backend, problem.fixed.volumes, level.spacingMm),
                   {.gain = 1 / problem.fixed.tissue, .sampled = fixed});
    productsWith(fixed);
    lattice.filter(second, 2, window, fixedMoments);

    for (int iteration = 0; iteration < level.iterations; ++iteration) {
        lattice.sample(moving, {.field = fields[0], .sampled = warped});
        productsWith(warped);
        backend.run(CorrelationForce{.fixed = fixed,
                                     .fixedMoments = fixedMoments,
                                     .moving = warped,
                                     .products = second,
                                     .window = window,
                                     .noiseVariance = noiseVariance,
                                     .pressure = pressure,
                                     .stiffness = level.stiffness,
                                     .part = part,
                                     .force = first});
        lattice.filter(first, 0, smoothing, second);
        lattice.filter(second, 1, smoothing, first);
        // Until a running mean has its full memory, it is the plain mean of the steps so far.
        const float memory = static_cast<float>(iteration) / static_cast<float>(iteration + 1);
        // Steps of one length circle around the best fit, so the last ones shrink.
        const float pace = std::min(1.F, static_cast<float>(level.iterations - 1 - iteration) / slowingSteps);
        backend.run(AdvanceField{.force = first,
                                 .smoothing = smoothing,
                                 .history = history,
                                 .forceMemory = std::min(memory, forceMemory),
                                 .lengthMemory = std::min(memory, lengthMemory),
                                 .leastForce = leastForce,
                                 .stepVoxels = pace * stepVoxels,
                                 .freedom = freedom,
                                 .diffusion = level.diffusion,
                                 .field = fields[0],
                                 .part = part,
                                 .advanced = fields[1],
                                 .pressure = pressure});
        std::swap(fields[0], fields[1]);
    }
    return {{lattice.grid, fields[0]}, pressure};
}

} // namespace

WarpFit fitWarp(Backend& backend, const Image& fixed, const Domain& brain, const Image& moving,
                const Transform& fixedToMoving, std::span<const WarpLevel> levels) {
    const WarpProblem problem{.backend = backend,
                              .fixed = {backend, fixed},
                              .moving = {backend, moving},
                              .fixedToMoving = fixedToMoving,
                              .inBrain = {brain.geometry, backend.upload(brain.filled().values)},
                              .box = brain.bounds()};
    LevelFit fit;
    std::vector<WarpField> fields;
    for (const WarpLevel& level : levels) {
        fit = fitLevel(problem, level, fit.field);
        fields.insert(fields.begin(), {fit.field.geometry, backend.download(fit.field.scans), mostFilterRadius});
        backend.reportProgress(static_cast<double>(fields.size()) / static_cast<double>(levels.size()));
    }
    // Only where the pressure is low can a voxel be near to folding.
    constexpr float lowPressure = -1;
    const WarpField& finest = fields.front();
    const auto pressure = backend.download(fit.pressure);
    const auto folded = unfold(
        finest, Domain::where(finest.grid, [&](int voxel) { return pressure.data[voxel] < lowPressure; }).voxels);
    const auto isInBrain = [&](int voxel) {
        return brain.slotAt({finest.grid.worldOf(voxel), finest.grid.space}) >= 0;
    };
    return {.warp = std::make_shared<const Warp>(fields), .folds = std::ranges::count_if(folded, isInBrain)};
}

} // namespace boldscope
