#include "app/engine/backends.hpp"
#include "app/io/events.hpp"
#include "app/simulation/noise.hpp"
#include "app/simulation/simulation.hpp"
#include "compute/core/parallel.hpp"
#include "compute/inference/permutation.hpp"
#include "compute/preprocess/brain_mask.hpp"
#include "compute/preprocess/smoothing.hpp"
#include "compute/registration/coregistration.hpp"
#include "compute/registration/starts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

// Long simulations behind the figures in docs/validation.md.
namespace boldscope {
namespace {

constexpr std::array permutationMethods{Method::PermVoxel, Method::PermExtent, Method::PermMass, Method::PermTfce};

constexpr std::array parametricMethods{Method::Fdr, Method::RandomField};
constexpr Index shufflesPerTest = 40;
constexpr double trSeconds = 2;

/// One kind of null data set. Two samples are compared if there is a second, whose spread is 1.
struct Scenario {
    const char* name;
    Index rows = 0;
    bool isRun = false;
    std::optional<int> noiseOrder = 0;
    Index firstSample = 0;
    double firstSpread = 1;
    bool equalVariances = false;
};

constexpr std::array scenarios{
    Scenario{.name = "run", .rows = 160, .isRun = true, .noiseOrder = std::nullopt},
    Scenario{.name = "run, ar1", .rows = 160, .isRun = true, .noiseOrder = 1},
    Scenario{.name = "20 subjects", .rows = 20},
    Scenario{.name = "6 + 6, alike", .rows = 12, .firstSample = 6},
    Scenario{.name = "10 + 20, alike", .rows = 30, .firstSample = 10},
    Scenario{.name = "10 + 20, 1:2", .rows = 30, .firstSample = 10, .firstSpread = 0.5},
    Scenario{.name = "10 + 20, 2:1", .rows = 30, .firstSample = 10, .firstSpread = 2},
    Scenario{.name = "the same, equal", .rows = 30, .firstSample = 10, .firstSpread = 2, .equalVariances = true}};

Buffer<float> noiseOf(const Scenario& scenario, const Domain& mask, std::uint64_t seed) {
    NormalDraws draws(seed);
    const BrainNoise brain(scenario.rows, trSeconds, ~seed);
    const auto noise = hostBuffer(scenario.rows, mask.size());
    for (Index slot = 0; slot < mask.size(); ++slot) {
        Vector series = Vector::NullaryExpr(scenario.rows, [&] { return draws(); });
        if (scenario.isRun) series += brain.at(mask.positionOf(slot).millimetres, draws) / 2;
        series.head(scenario.firstSample) *= scenario.firstSpread;
        for (Index row = 0; row < noise.rows; ++row) noise.row(row)[slot] = static_cast<float>(series[row]);
    }
    return noise;
}

/// Returns a design whose first column is tested.
Design designOf(const Scenario& scenario, Index seed) {
    Design design(scenario.rows);
    if (scenario.isRun) {
        const double block = 10.0 + static_cast<double>(seed % 21);
        const double seconds = trSeconds * static_cast<double>(scenario.rows);
        addConditions(design, blockEvents("task", static_cast<double>(seed % 17), block, block, seconds), {},
                      {.firstSeconds = trSeconds / 2, .trSeconds = trSeconds});
        addDrift(design, {.trSeconds = trSeconds}, 128);
    }
    const auto inFirst = [&](Index row) { return row < scenario.firstSample ? 1.0 : 0.0; };
    if (scenario.firstSample > 0) design.add("first", Role::Task, Vector::NullaryExpr(scenario.rows, inFirst));
    addConstant(design);
    return design;
}

/// Says for each method whether it finds anything in one smooth data set.
std::vector<double> falsePositives(const Scenario& scenario, Index seed) {
    const auto owned = makeCpuBackend(1);
    Backend& backend = *owned;
    const Geometry grid{{22, 22, 16}, Transform(Eigen::Scaling(3.0))};
    const Domain mask = Domain::where(grid, [&](int voxel) {
        return (grid.worldOf(voxel) - grid.centre()).cwiseQuotient(Point(33, 33, 24)).norm() < 1;
    });
    const Design design = designOf(scenario, seed);
    const Basis basis = basisOf(design);
    const Contrast contrast{.columns = {design.names[0]}, .rows = Matrix::Ones(1, 1)};
    const ContrastWeights weights = weightsOf({design}, {basis}, {contrast})[0];
    const auto series = Smoother(backend, mask, Point::Constant(6)).fromPacked(noiseOf(scenario, mask, seed));
    const std::vector fits{Fitter(backend, basis, noiseModelFor(scenario.noiseOrder, trSeconds, basis)).fit(series)};
    const SubjectStructure structure = structureOf(design, basis, contrast, {}, scenario.equalVariances);
    const StatMap map = structure.hasUnequalVariances()
                            ? unequalVarianceTest(backend, fits[0], weights, structure.varianceGroups, "")
                            : evaluateContrast(backend, fits, weights, /*inPercent=*/false).download(backend, "");
    const NullProblem ofNoise =
        firstLevelNull(backend, noiseOf(backend, fits, weights, /*inPercent=*/false), /*isF=*/false);
    const NullProblem problem = scenario.isRun ? ofNoise : groupNull(backend, fits[0], weights, structure);
    const double dof = scenario.isRun ? map.distribution.dof : basis.dof();
    const Resels resels = reselsOf(mask, estimateSmoothness(backend, ofNoise.residuals, mask, dof));

    const Adjacency adjacency(mask, 26);
    std::vector<double> found;
    for (const Method method : parametricMethods)
        found.push_back(applyThreshold(map, mask, adjacency, {method}, {resels}).survivors > 0 ? 1 : 0);
    for (const Method method : permutationMethods) {
        const auto test = permutationTest(backend, problem, map, adjacency, {method}, shufflesPerTest, seed);
        found.push_back(std::ranges::min(test.familywiseP) <= 0.05F ? 1 : 0);
    }
    return found;
}

void familywiseError(Index sets) {
    fmt::print("Percent of {} data sets with any survivor: fdr, rft, perm-voxel, -extent, -mass and -tfce\n", sets);
    for (const Scenario& scenario : scenarios) {
        Matrix found(parametricMethods.size() + permutationMethods.size(), sets);
        parallelFor(sets,
                    [&](Index set) { std::ranges::copy(falsePositives(scenario, set + 1), found.col(set).begin()); });
        fmt::print("{:<18}{:7.1f}\n", scenario.name, fmt::join(Vector(100 * found.rowwise().mean()), ""));
    }
}

void plantedRegistrations(Index trials) {
    const auto backend = chooseBackend({}).backend;
    std::vector<double> errors;
    Index unflagged = 0;
    for (Index trial = 1; trial <= trials; ++trial) {
        Simulation simulation = simulate({{64, 64, 44}, 2, static_cast<std::uint64_t>(trial), true});
        const Image epi{simulation.run.geometry, simulation.run.scans.readRow(0)};
        NormalDraws draws(trial);
        const auto direction = [&] { return draws.point().normalized(); };
        const double reach = 0.5 + 0.5 * static_cast<double>(trial) / static_cast<double>(trials);
        const Point shift = 40 * reach * direction();
        const Transform planted = rigidTransform(shift, 20 * reach * direction(), epi.geometry.centre());
        Image t1 = simulation.t1.value_or(Image{});
        t1.geometry.toWorld = planted * t1.geometry.toWorld;
        const Domain brain = brainMask(epi);
        const Coregistration options{.ignorePolarity = true};
        const Match found = coregister(*backend, epi, brain, t1, options);
        double& error = errors.emplace_back();
        for (const int voxel : brain.voxels)
            error += (found.transform * epi.geometry.worldOf(voxel) - planted * epi.geometry.worldOf(voxel)).norm() /
                     static_cast<double>(brain.size());
        unflagged += error > 0.5 && found.flaw == Flaw::None ? 1 : 0;
    }
    fmt::print("{} of {} within 0.5 mm; median {:.3f} mm, worst {:.3f} mm; {} misses not flagged\n",
               std::ranges::count_if(errors, [](double error) { return error <= 0.5; }), trials, quantile(errors, 0.5),
               std::ranges::max(errors), unflagged);
}

} // namespace
} // namespace boldscope

int main(int count, char** arguments) {
    const std::string what = count == 3 ? arguments[1] : "";
    if (what != "familywise" && what != "registration") {
        std::fputs("usage: boldscope-validate familywise|registration COUNT\n", stderr);
        return 2;
    }
    (what == "familywise" ? boldscope::familywiseError
                          : boldscope::plantedRegistrations)(std::max(1, std::stoi(arguments[2])));
    return 0;
}
