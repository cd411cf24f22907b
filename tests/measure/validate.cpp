#include "app/engine/backends.hpp"
#include "app/io/events.hpp"
#include "app/simulation/simulation.hpp"
#include "app/workflows/null_check.hpp"
#include "compute/core/parallel.hpp"
#include "compute/preprocess/brain_mask.hpp"
#include "compute/registration/coregistration.hpp"

#include <boost/random/normal_distribution.hpp>
#include <fmt/core.h>

// Long simulations behind the figures in docs/validation.md.
namespace boldscope {
namespace {

constexpr std::array permutationMethods{Method::PermVoxel, Method::PermExtent, Method::PermMass, Method::PermTfce};

/// Whether each method finds anything in one data set of smooth noise: half white and half slow in time for a run.
std::array<bool, 5> falsePositives(Index seed, bool firstLevel) {
    const auto backend = makeCpuBackend(1);
    const Geometry grid{{22, 22, 16}, Transform(Eigen::Scaling(3.0))};
    const Domain mask = Domain::where(grid, [&](int voxel) {
        return (grid.worldOf(voxel) - grid.centre()).cwiseQuotient(Point(33, 33, 24)).norm() < 1;
    });
    std::mt19937_64 random(seed);
    boost::random::normal_distribution<float> normal;
    const auto noise = hostBuffer(firstLevel ? 160 : 20, mask.size());
    std::vector<float> slow(mask.size());
    for (float& value : slow) value = normal(random);
    for (Index scan = 0; scan < noise.rows; ++scan) {
        for (Index voxel = 0; voxel < noise.columns; ++voxel) {
            slow[voxel] = firstLevel ? 0.72F * slow[voxel] + 0.69F * normal(random) : 0;
            noise.row(scan)[voxel] = slow[voxel] + normal(random);
        }
    }
    Design design(noise.rows);
    const double block = 10.0 + static_cast<double>(seed % 21);
    if (firstLevel) {
        addConditions(design, blockEvents("task", static_cast<double>(seed % 17), block, block, 320), {}, {1, 2});
        addDrift(design, 2, 128);
    }
    addConstant(design);
    const Model model = modelOf({design}, {{"", false, {design.names[0]}, Matrix::Ones(1, 1)}});
    const Smoother pool = noisePool(*backend, mask, 6);
    const std::vector fits{
        Fitter(*backend, model.bases[0], noiseModelFor(firstLevel ? std::nullopt : std::optional(0), 2, model.bases[0]))
            .fit(Smoother(*backend, mask, Point::Constant(6)).fromPacked(noise), &pool)};
    const ContrastEvaluator evaluator(*backend, fits, model.weights[0]);
    const StatMap map = evaluator.download("", evaluator.evaluate(fits, false));
    const NullProblem problem =
        firstLevel ? firstLevelNull(*backend, fits, model.weights[0]) : groupNull(*backend, fits[0], model.weights[0]);
    const Adjacency graph(mask, 26);
    std::array<bool, 5> found{};
    for (std::size_t i = 0; i < permutationMethods.size(); ++i) {
        found.at(i) =
            std::ranges::min(
                permutationTest(*backend, problem, map, graph, {permutationMethods.at(i)}, 40, seed).familywiseP) <=
            0.05F;
    }
    const Resels resels =
        reselsOf(mask, estimateSmoothness(*backend, fits[0].residuals(*backend, true, 1), mask, model.bases[0].dof()));
    found[4] = applyThreshold(map, mask, graph, {Method::RandomField}, {resels}).survivors > 0;
    return found;
}

void familywiseError(Index sets) {
    for (const bool firstLevel : {true, false}) {
        std::vector<std::array<bool, 5>> found(sets);
        parallelFor(sets, [&](Index set) { found[set] = falsePositives(set + 1, firstLevel); });
        for (std::size_t i = 0; i < 5; ++i) {
            const Rate rate = rateOf(std::ranges::count_if(found, [=](const auto& one) { return one.at(i); }), sets);
            fmt::print("{:<12}{:<12}{:.2f}% ({:.1f} to {:.1f})\n", firstLevel ? "first level" : "group",
                       i < 4 ? methodNames.at(static_cast<std::size_t>(permutationMethods.at(i))) : "rft",
                       100 * rate.value, 100 * rate.low, 100 * rate.high);
        }
    }
}

void plantedRegistrations(Index trials) {
    const auto backend = chooseBackend({}).backend;
    std::vector<double> errors;
    Index unflagged = 0;
    for (Index trial = 1; trial <= trials; ++trial) {
        Simulation simulation = simulate({{64, 64, 44}, 2, static_cast<std::uint64_t>(trial), true});
        const Image epi{simulation.run.geometry, simulation.run.scans.readRow(0)};
        std::mt19937_64 random(trial);
        const auto direction = [&] {
            return Point(Point::NullaryExpr([&] { return boost::random::normal_distribution<>()(random); }))
                .normalized();
        };
        const double reach = 0.5 + 0.5 * static_cast<double>(trial) / static_cast<double>(trials);
        const Point shift = 40 * reach * direction();
        const Transform planted = rigidTransform(shift, 20 * reach * direction(), epi.geometry.centre());
        Image t1 = simulation.t1.value_or(Image{});
        t1.geometry.toWorld = planted * t1.geometry.toWorld;
        const Domain brain = brainMask(epi);
        const Coregistration options{.ignorePolarity = true};
        const Alignment found = coregister(*backend, epi, brain, t1, options);
        double& error = errors.emplace_back();
        for (const int voxel : brain.voxels)
            error += (found.transform * epi.geometry.worldOf(voxel) - planted * epi.geometry.worldOf(voxel)).norm() /
                     static_cast<double>(brain.size());
        unflagged += error > 0.5 && isGoodFit(found, options) ? 1 : 0;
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
                          : boldscope::plantedRegistrations)(std::max(1, std::atoi(arguments[2])));
    return 0;
}
