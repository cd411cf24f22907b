#include "app/bench/cases.hpp"

#include "app/bench/measure.hpp"
#include "app/io/standard_space.hpp"
#include "app/simulation/simulation.hpp"
#include "compute/anatomy/template_fit.hpp"
#include "compute/inference/permutation.hpp"
#include "compute/preprocess/brain_mask.hpp"
#include "compute/preprocess/smoothing.hpp"
#include "compute/registration/motion.hpp"
#include "compute/registration/starts.hpp"

namespace boldscope {
namespace {

constexpr Shape largeGrid{104, 90, 72};
constexpr Index largeScans = 400;

Domain wholeGrid(Shape shape) {
    return Domain::where({shape, Transform(Eigen::Scaling(2.0))}, [](int) { return true; });
}

/// A design as it is fitted, and the contrast of its first column.
struct BenchModel {
    Basis basis;
    ContrastWeights contrast;

    explicit BenchModel(const Design& design)
        : basis(basisOf(design)),
          contrast(weightsOf({design}, {basis}, {{.columns = {design.names[0]}, .rows = Matrix::Ones(1, 1)}})[0]) {}
};

BenchModel randomModel(Index scans, Index regressors) {
    Design design(scans);
    const auto values = noiseBuffer(regressors, scans);
    for (Index i = 0; i + 1 < regressors; ++i) {
        design.add(std::to_string(i), i == 0 ? Role::Task : Role::Confound,
                   Eigen::VectorXf::Map(values.row(i), scans).cast<double>());
    }
    addConstant(design);
    return BenchModel(design);
}

Workload olsCase(Backend& backend, Shape shape, Index scans, Index regressors) {
    const auto series = backend.upload(noiseBuffer(scans, shape.voxels(), 100));
    return {[series, fitter = Fitter(backend, randomModel(scans, regressors).basis)] { return fitter.fit(series); },
            series.bytes()};
}

/// The band model's filter depends on the data, so the host's algebra for it and for the contrast is timed too.
Workload whitenedCase(Backend& backend, std::optional<int> order) {
    const auto series = backend.upload(noiseBuffer(largeScans, largeGrid.voxels(), 100));
    const BenchModel model = randomModel(largeScans, 20);
    const Fitter fitter(backend, model.basis, noiseModelFor(order, 2, model.basis));
    const auto sample = backend.upload(noiseSample(wholeGrid(largeGrid)));
    return {[=, &backend] { return evaluateContrast(backend, {fitter.fit(series, sample)}, model.contrast, true); },
            series.bytes()};
}

Workload smoothCase(Backend& backend) {
    const auto series = backend.upload(noiseBuffer(largeScans, largeGrid.voxels()));
    return {[series, smoother = Smoother(backend, wholeGrid(largeGrid), Point::Constant(6))] {
                return smoother.fromVolumes(series);
            },
            2 * series.bytes()};
}

Workload aMatrixCase(Backend& backend) {
    constexpr Shape shape{128, 128, 128};
    const auto volumes = backend.upload(noiseBuffer(6, shape.voxels()));
    auto sums = backend.allocate<double>(1, sumCount<ClassicAMatrix>);
    return {[=, &backend] {
                backend.run(ClassicAMatrix{volumes.slice(0, 3), volumes.slice(3, 3), shape, sums});
                return sums;
            },
            volumes.bytes()};
}

Workload realignCase(Backend& backend) {
    const Simulation simulation = simulate({{64, 64, 36}, 300});
    const Volumes run{simulation.run.geometry, backend.upload(simulation.run.scans)};
    return {[run, &backend] {
        std::vector<Transform> transforms;
        for (const Alignment& found : MotionEstimator(backend, {run.geometry, run.scans.part(150, 1)}).estimate(run))
            transforms.push_back(found.transform);
        return Resampler::interpolate(backend, run, transforms, run.geometry);
    }};
}

Workload registerCase(Backend& backend) {
    const Simulation simulation = simulate({{64, 64, 44}, 2, 1, true});
    const Image epi{simulation.run.geometry, simulation.run.scans.readRow(0)};
    return {[&backend, epi, mask = brainMask(epi), t1 = simulation.t1.value_or(Image{})] {
        return coregister(backend, epi, mask, t1, {.ignorePolarity = true});
    }};
}

/// The brain is Colin 27's, out of place as a scanner would have it, so that the whole search is timed too.
Workload normaliseCase(Backend& backend) {
    Sources unrecorded;
    Image brain = *colinBrain(unrecorded);
    brain.geometry.toWorld =
        rigidTransform({12, -30, 25}, {10, -4, 5}, Point::Zero()) * Eigen::Scaling(0.92) * brain.geometry.toWorld;
    return {[&backend, brain, standard = standardBrain(unrecorded), mask = standardBrainMask(unrecorded)] {
        return fitT1ToTemplate(backend, *standard, *mask, brain, std::nullopt);
    }};
}

Workload boxcarCase(Backend& backend) {
    const auto signals = backend.upload(noiseBuffer(1024, 1024));
    auto bank = backend.zeros(signals.rows, signals.columns * 32);
    return {[=, &backend] {
                backend.run(BoxcarBank{signals, 32, bank});
                return bank;
            },
            signals.bytes() + bank.bytes()};
}

Workload transientsCase(Backend& backend) {
    const auto series = backend.upload(noiseBuffer(largeScans, largeGrid.voxels()));
    const auto scales = backend.upload(noiseBuffer(32, series.columns, 10));
    auto best = backend.allocate(3, series.columns);
    return {[=, &backend] {
                backend.run(BestBoxcar{series, scales, best});
                return best;
            },
            series.bytes()};
}

Workload gatherCase(Backend& backend) {
    const auto image = backend.upload(noiseBuffer(2048, 2048));
    const auto corners = hostBuffer<int>(2, 800);
    for (int i = 0; i < corners.columns; ++i) {
        corners.row(0)[i] = 15 * (i % 31);
        corners.row(1)[i] = 15 * (i / 31);
    }
    auto windows = backend.zeros(corners.columns, Index{64} * 64);
    return {[=, &backend, origins = backend.upload(corners)] {
                backend.run(GatherWindows{image, origins, 64, 64, windows});
                return windows;
            },
            windows.bytes()};
}

Workload signedPermutationCase(Backend& backend) {
    const auto values = backend.upload(std::vector<double>(50'331'648, 1));
    return {[values, job = signedPermutationJob(backend)] { return job(values); }, 2 * values.bytes()};
}

Workload permutationCase(Backend& backend, Method method, Index flips) {
    constexpr Index subjects = 20;
    const Geometry grid{{91, 109, 91}, Transform(Eigen::Scaling(2.0))};
    const Domain mask = Domain::where(grid, [&](int voxel) {
        return (grid.worldOf(voxel) - grid.centre()).cwiseQuotient(Point(70, 90, 69.8)).norm() < 1;
    });
    const auto maps = Smoother(backend, mask, Point::Constant(8))
                          .fromVolumes(backend.upload(noiseBuffer(subjects, grid.shape.voxels())));
    Design design(subjects);
    design.add("mean", Role::Task, Vector::Ones(subjects));
    const BenchModel model(design);
    const NullProblem problem = groupNull(backend, Fitter(backend, model.basis).fit(maps), model.contrast);
    const NullSampler sampler(backend, problem, Adjacency(mask, 26), {method});
    Shuffles shuffles(problem.design, problem.exchange, true, flips + 1, 1);
    std::vector<Shuffles::Batch> batches;
    for (Index dealt = 0; dealt < flips; dealt += batches.back().order.rows) {
        const auto batch = shuffles.next(sampler.batchSize());
        batches.push_back({backend.upload(batch.order), backend.upload(batch.signs)});
    }
    return {[=] {
        std::vector<Buffer<float>> maxima(batches.size());
        std::ranges::transform(batches, maxima.begin(), [&](const auto& batch) { return sampler.maxima(batch); });
        return maxima;
    }};
}

} // namespace

std::function<Buffer<float>(const Buffer<float>&)> leastSquaresJob(Backend& backend, Index scans) {
    return [fitter = Fitter(backend, randomModel(scans, 8).basis)](const Buffer<float>& series) {
        return fitter.fit(series).lastT;
    };
}

std::function<Buffer<double>(const Buffer<double>&)> signedPermutationJob(Backend& backend) {
    std::vector<int> order(24);
    std::vector<int> signs(24);
    for (int i = 0; i < 24; ++i) {
        order[i] = (6 * (i / 6 ^ 3) + i % 6) ^ 1;
        signs[i] = (i % 2 == 0) == (i < 12) ? -1 : 1;
    }
    return [&backend, order = backend.upload(order), signs = backend.upload(signs),
            out = Buffer<double>()](const Buffer<double>& values) mutable {
        if (out.columns != values.columns) out = backend.allocate<double>(1, values.columns);
        backend.run(SignedPermutation{values, order, signs, out});
        return out;
    };
}

const std::vector<BenchCase>& benchCases() {
    static const std::vector<BenchCase> cases{
        {"ols-small", "64×64×22×80, 2 regressors, to t", [](Backend& on) { return olsCase(on, {64, 64, 22}, 80, 2); }},
        {"ols-large", "128×128×80×160, 2 regressors", [](Backend& on) { return olsCase(on, {128, 128, 80}, 160, 2); }},
        {"ols-p20", "104×90×72×400, 20 regressors", [](Backend& on) { return olsCase(on, largeGrid, largeScans, 20); }},
        {"ar1-p20", "the same, voxelwise AR(1), to t", [](Backend& on) { return whitenedCase(on, 1); }},
        {"auto-p20", "the same, the default noise model at TR 2: an AR(12) filter and 33 lags",
         [](Backend& on) { return whitenedCase(on, std::nullopt); }},
        {"smooth", "104×90×72×400, 6 mm on 2 mm voxels", smoothCase},
        {"a-matrix", "128³, three certainty and three gradient volumes", aMatrixCase},
        {"realign", "64×64×36×300, estimate and resample", realignCase},
        {"register", "a run to its T1, rigidly", registerCase},
        {"normalise", "a 1 mm brain to the template, affine and nonlinear", normaliseCase},
        {"boxcar", "1024×1024, all 32 widths written", boxcarCase},
        {"transients", "104×90×72×400, best of 32 widths", transientsCase},
        {"gather", "800 windows of 64×64", gatherCase},
        {"signed-permutation", "50,331,648 doubles", signedPermutationCase},
        {"perm-voxel", "20 subjects, 230,000 voxels, 10,000 flips",
         [](Backend& on) { return permutationCase(on, Method::PermVoxel, 10000); }},
        {"perm-mass", "the same, smooth noise, 1,000 flips",
         [](Backend& on) { return permutationCase(on, Method::PermMass, 1000); }},
        {"perm-tfce", "the same, 1,000 flips",
         [](Backend& on) { return permutationCase(on, Method::PermTfce, 1000); }}};
    return cases;
}

} // namespace boldscope
