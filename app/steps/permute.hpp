#pragma once

#include "app/steps/fit.hpp"
#include "app/steps/threshold_map.hpp"
#include "compute/registration/normalisation.hpp"

// The steps that test one map by permutation. While they run, they publish a `const NullDistribution*` as it fills in.
namespace boldscope {

/// The user's options for permutation tests.
struct PermutationOptions {
    double clusterP = Threshold().clusterP;
    int permutations = 5000;
    int seed = 1;

    static ParameterTable table();
    bool operator==(const PermutationOptions&) const = default;
};

/// All that decides a null distribution. The level of the threshold is not part of it, since it only picks from one.
struct PermutationPlan {
    Method method = Method::PermVoxel;
    Sided sided = Sided::Two;
    PermutationOptions options;
    TestedContrast contrast;
    bool operator==(const PermutationPlan&) const = default;
};

/// Tests a contrast of one subject's runs.
struct PermuteRuns {
    static constexpr const char* label = "permute";
    PermutationPlan plan;

    /// `normalisation` is there if the map is in MNI space.
    PermutationTest operator()(StepContext& context, const StatMap& map, const Adjacency& adjacency,
                               const std::vector<RunFit>& fits, const Normalisation* normalisation) const;
    static Footprint footprintOf(const PermutationTest& test) {
        return Footprint().add(test.null.maxima, test.observed, test.familywiseP);
    }
    bool operator==(const PermuteRuns&) const = default;
};

/// Tests a contrast of a group.
struct PermuteGroup {
    static constexpr const char* label = "permute";
    PermutationPlan plan;

    PermutationTest operator()(StepContext& context, const StatMap& map, const Adjacency& adjacency, const RunFit& fit,
                               const SubjectStructure& structure) const;
    static Footprint footprintOf(const PermutationTest& test) { return PermuteRuns::footprintOf(test); }
    bool operator==(const PermuteGroup&) const = default;
};

} // namespace boldscope
