#pragma once

#include "compute/inference/null_problem.hpp"
#include "compute/inference/threshold.hpp"

// A permutation test compares each voxel or cluster with the largest one that shuffled data gives anywhere in the
// brain, which corrects for all the tests at once (Nichols and Holmes 2002, Human Brain Mapping 15:1). Shuffling the
// design in place of the data gives the same statistics, and makes a whole batch of shuffles one matrix product.
namespace boldscope {

/// Finds each shuffle's largest statistic, without ever building shuffled data.
class NullSampler {
public:
    NullSampler(Backend& backend, NullProblem problem, const Adjacency& adjacency, const Threshold& threshold);
    /// Returns the maximum of each of some shuffles on the back end. Maxima of voxels are partial correlations.
    Buffer<float> maxima(const Shuffles::Batch& shuffles) const;
    /// Returns how many shuffles the back end takes best at a time.
    Index batchSize() const;
    /// Returns the statistic and z of the unshuffled design.
    StatMap observed() const;

private:
    /// Fits the shuffles, and writes either their maxima or their maps.
    void fit(const Shuffles::Batch& shuffles, Out maxima, Out maps) const;

    Backend& backend_;
    NullProblem problem_;
    Threshold threshold_;
    Adjacency adjacency_;
    Buffer<double> design_;
    Buffer<float> heights_;
};

/// The largest statistic of each shuffle so far.
struct NullDistribution {
    std::vector<float> maxima; ///< They ascend, and are in the method's unit: z, voxels, mass or TFCE.
    Index planned = 0;
    bool exhaustive = false; ///< If so, every shuffle that exists is used.

    /// Returns the share of shuffles whose maximum reaches a value. The observed map counts as one, so it is never 0.
    float pOf(float value) const;
};

/// A finished permutation test.
struct PermutationTest {
    NullDistribution null;
    std::vector<float> observed; ///< Each voxel's measure is in the unit of the null distribution.
    std::vector<float> familywiseP;
};

/// Runs the test that `asked` names; its level is not used. `report` sees the null distribution as it fills in.
PermutationTest permutationTest(Backend& backend, const NullProblem& problem, const StatMap& map,
                                const Adjacency& adjacency, const Threshold& asked, Index permutations,
                                std::uint64_t seed, const std::function<void(const NullDistribution&)>& report = {});

} // namespace boldscope
