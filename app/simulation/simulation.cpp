#include "app/simulation/simulation.hpp"

#include "app/io/atlas.hpp"
#include "app/io/atomic_file.hpp"
#include "app/io/events.hpp"
#include "app/io/nifti.hpp"
#include "app/io/output_folder.hpp"
#include "app/io/standard_space.hpp"
#include "app/io/transforms.hpp"
#include "app/simulation/noise.hpp"
#include "compute/core/parallel.hpp"
#include "compute/preprocess/resampling.hpp"
#include "compute/preprocess/smoothing.hpp"
#include "compute/registration/starts.hpp"

#include <fmt/core.h>

namespace boldscope {
namespace {

constexpr double effectPercent = 2;
constexpr double whiteNoise = 11;
constexpr double brainNoisePercent = 0.6;
const Point fieldOfViewMm(200, 212, 152);
const Point brainCentre(0, -18, 10);

/// Brings an image of 1 mm to 2 mm, and makes it as blurred as a functional scan.
Image blurred(Backend& backend, const Image& image, double fwhmMm) {
    const Volumes coarse = shrunk(backend, {image.geometry, hostRow(image.values)}, 2);
    const Domain all = Domain::where(coarse.geometry, [](int) { return true; });
    return {coarse.geometry, Smoother(backend, all, Point::Constant(fwhmMm)).fromVolumes(coarse.scans).readRow(0)};
}

Image regionEffect(Backend& backend, const std::string& name) {
    Sources unrecorded;
    const auto atlas = Atlas::installed(unrecorded);
    Image region = atlas->labels();
    const auto labels = atlas->labelsNamed(name);
    for (float& value : region.values)
        value = std::ranges::count(labels, static_cast<int>(value)) > 0 ? effectPercent : 0;
    return blurred(backend, region, 4);
}

/// Returns a slow wander, with one sudden movement.
std::vector<Transform> headMotion(Index scans, const Point& centre, NormalDraws& noise) {
    std::vector<Transform> motion;
    Point shift = Point::Zero();
    Point turn = Point::Zero();
    for (Index scan = 0; scan < scans; ++scan) {
        motion.push_back(rigidTransform(shift, turn, centre));
        const double size = scan == 2 * scans / 3 ? 0.35 : 0.035;
        shift = 0.995 * shift + size * noise.point();
        turn = 0.995 * turn + size * noise.point();
    }
    return motion;
}

Image seenOn(const Image& source, const Transform& toSource, const Geometry& grid) {
    return source.interpolatedOn(grid, {grid.space, source.geometry.space, toSource});
}

void addNoise(const Simulation& simulation, std::uint64_t seed) {
    const Buffer<float>& scans = simulation.run.scans;
    const Geometry& grid = simulation.run.geometry;
    const Index line = grid.shape.x;
    const BrainNoise brain(scans.rows, simulation.trSeconds, ~seed);
    const Vector elapsed = Vector::LinSpaced(scans.rows, 0, 1);
    parallelFor(scans.columns / line, [&](Index row) {
        NormalDraws noise(seed * 1'000'003 + row);
        Matrix gains = Matrix::Ones(scans.rows, line);
        for (Index x = 0; x < line; ++x) {
            const Index voxel = row * line + x;
            if (scans.row(0)[voxel] == 0) continue;
            gains.col(x) += (0.01 + 0.004 * noise()) * elapsed;
            gains.col(x) += brainNoisePercent / 100 * brain.at(grid.worldOf(voxel), noise);
        }
        for (Index scan = 0; scan < scans.rows; ++scan) {
            float* values = scans.row(scan) + row * line;
            for (Index x = 0; x < line; ++x)
                values[x] = static_cast<float>(std::rint(std::abs(values[x] * gains(scan, x) + whiteNoise * noise())));
        }
    });
}

} // namespace

Image epiLikeTemplate() {
    Sources unrecorded;
    Image brain = *colinBrain(unrecorded);
    // Fluid is dark in a T1 and bright here; white matter is the other way round.
    for (float& value : brain.values) value = value <= 0 ? 0 : std::clamp(1080 - 10.5F * (value - 85), 780.F, 1500.F);
    return blurred(*makeCpuBackend(), brain, 2.5);
}

Simulation simulate(const SimulationOptions& options) {
    NormalDraws noise(options.seed);
    Simulation simulation;
    Geometry grid{options.shape, Transform::Identity(), options.ownHead ? Space() : Space::standard()};
    if (options.ownHead) {
        const Point size = Point::Constant(0.94) + 0.03 * noise.point().cwiseMax(-2).cwiseMin(2);
        const Point shift = 10 * noise.point();
        simulation.templateToHead = rigidTransform(shift, 4 * noise.point(), brainCentre) * Eigen::Scaling(size);
        const Geometry t1Grid{{120, 150, 130},
                              Eigen::Translation3d(simulation.templateToHead * brainCentre - Point(90, 112, 110)) *
                                  Transform(Eigen::Scaling(1.5))};
        Sources unrecorded;
        simulation.t1 = seenOn(*colinHead(unrecorded), simulation.templateToHead.inverse(), t1Grid);
    }
    const Point centre = simulation.templateToHead * brainCentre;
    grid.toWorld = Eigen::Translation3d(centre) * Eigen::Scaling(Point(fieldOfViewMm.cwiseQuotient(grid.extent()))) *
                   Transform(Eigen::Translation3d((Point::Ones() - grid.extent()) / 2));
    simulation.run = {grid, hostBuffer(options.scans, grid.shape.voxels())};
    simulation.motion = headMotion(options.scans, centre, noise);

    const double seconds = static_cast<double>(options.scans) * simulation.trSeconds;
    simulation.events = blockEvents("motor", 22, 14, 32, seconds);
    std::ranges::copy(blockEvents("visual", 8, 16, 20, seconds), std::back_inserter(simulation.events));
    Design design(options.scans);
    addConditions(design, simulation.events, {}, {simulation.trSeconds / 2, simulation.trSeconds});

    const auto backend = makeCpuBackend();
    const Image brain = epiLikeTemplate();
    std::vector<Image> effects;
    for (const std::string& name : design.names) {
        effects.push_back(regionEffect(*backend, name == "motor" ? "Left precentral" : "calcarine"));
        simulation.truth.emplace_back(name, seenOn(effects.back(), simulation.templateToHead.inverse(), grid));
    }
    parallelFor(options.scans, [&](Index scan) {
        Image now = brain;
        for (Index condition = 0; condition < std::ssize(effects); ++condition) {
            const auto response = static_cast<float>(design.matrix(scan, condition) / 100);
            Eigen::ArrayXf::Map(now.values.data(), std::ssize(now.values)) *=
                1 + response * Eigen::ArrayXf::Map(effects[condition].values.data(), std::ssize(now.values));
        }
        std::ranges::copy(seenOn(now, (simulation.motion[scan] * simulation.templateToHead).inverse(), grid).values,
                          simulation.run.scans.row(scan));
    });
    addNoise(simulation, options.seed);
    return simulation;
}

Path writeSimulation(const Simulation& simulation, const Path& dataset, const std::string& subject, bool compressed) {
    const std::string name = "sub-" + subject;
    const std::string stem = name + "_task-demo";
    const std::string extension = compressed ? ".nii.gz" : ".nii";
    NiftiHeader header = NiftiHeader::of(simulation.run.geometry);
    header.trSeconds = simulation.trSeconds;

    OutputFolder func(dataset / name / "func");
    func.add(stem + "_bold" + extension,
             encodeNifti(header, simulation.run.scans, {.description = "simulated", .wholeNumbers = true}));
    func.add(stem + "_bold.json",
             fmt::format("{{\"TaskName\": \"demo\", \"RepetitionTime\": {}}}\n", simulation.trSeconds));
    func.add(stem + "_events.tsv", formatEvents(simulation.events));
    func.commit();
    if (simulation.t1) {
        OutputFolder anat(dataset / name / "anat");
        anat.add(name + "_T1w" + extension, encodeNifti(NiftiHeader::of(simulation.t1->geometry), simulation.t1->values,
                                                        {.description = "simulated", .wholeNumbers = true}));
        anat.commit();
    }
    OutputFolder truth(dataset / "derivatives" / "truth" / name);
    for (const auto& [condition, effect] : simulation.truth) {
        truth.add(fmt::format("{}_desc-{}_truth{}", stem, condition, extension),
                  encodeNifti(header, effect.values, {"planted effect, percent"}));
    }
    truth.add(stem + "_transforms.tsv", formatTransforms(simulation.motion));
    truth.commit();
    if (const Path description = dataset / "dataset_description.json"; !std::filesystem::exists(description)) {
        writeFileAtomically(description, "{\"Name\": \"Boldscope simulation\", \"BIDSVersion\": \"1.9.0\"}\n");
    }
    return func.path() / (stem + "_bold" + extension);
}

} // namespace boldscope
