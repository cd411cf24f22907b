#include "app/steps/permute.hpp"

namespace boldscope {
namespace {

PermutationTest runPlan(StepContext& context, const PermutationPlan& plan, const NullProblem& problem,
                        const StatMap& map, const Adjacency& adjacency) {
    const Threshold threshold{.method = plan.method, .sided = plan.sided, .clusterP = plan.options.clusterP};
    PermutationTest test =
        permutationTest(context.backend(), problem, map, adjacency, threshold, plan.options.permutations,
                        plan.options.seed, [&](const NullDistribution& null) { context.publish(&null); });
    context.facts().push_back({"Shuffles", std::to_string(test.null.maxima.size() + 1),
                               test.null.exhaustive ? "all that exist" : "seed " + std::to_string(plan.options.seed)});
    return test;
}

} // namespace

ParameterTable PermutationOptions::table() {
    return {{.name = "cluster-p",
             .label = "Cluster-forming p",
             .field = fieldOf(&PermutationOptions::clusterP),
             .section = Section::Threshold,
             .unit = "P",
             .help = "The voxel threshold under perm-extent and perm-mass.",
             .range = {1e-9, 0.25, 0.001}},
            {.name = "permutations",
             .label = "Permutations",
             .field = fieldOf(&PermutationOptions::permutations),
             .section = Section::Threshold,
             .unit = "N",
             .help = "Shuffles, the observed data included; all of them where fewer exist.",
             .range = {2, 1e7, 1000}},
            {.name = "seed",
             .label = "Seed",
             .field = fieldOf(&PermutationOptions::seed),
             .section = Section::Threshold,
             .unit = "N",
             .help = "Gives the same shuffles on every back end.",
             .range = {0, std::numeric_limits<int>::max()}}};
}

PermutationTest PermuteRuns::operator()(StepContext& context, const StatMap& map, const Adjacency& adjacency,
                                        const std::vector<RunFit>& fits, const Normalisation* normalisation) const {
    Backend& backend = context.backend();
    ContrastNoise noise = plan.contrast.noiseIn(backend, fits);
    if (normalisation != nullptr) noise.residuals = normalisation->resample(backend, noise.residuals);
    return runPlan(context, plan, firstLevelNull(backend, noise, plan.contrast.weights.isF), map, adjacency);
}

PermutationTest PermuteGroup::operator()(StepContext& context, const StatMap& map, const Adjacency& adjacency,
                                         const RunFit& fit, const SubjectStructure& structure) const {
    return runPlan(context, plan, groupNull(context.backend(), fit, plan.contrast.weights, structure), map, adjacency);
}

} // namespace boldscope
