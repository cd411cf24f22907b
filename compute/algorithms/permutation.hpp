#pragma once

#include "compute/algorithms/shuffles.hpp"
#include "compute/algorithms/threshold.hpp"

namespace boldscope {

/// Data and design under the null hypothesis.
struct NullProblem {
    Buffer<float> residuals; ///< of unit length, on the back end
    Matrix design;           ///< orthonormal: the tested columns, then the nuisance
    int tested = 1;
    Exchange exchange = Exchange::FlipSigns;
    Distribution distribution; ///< of a shuffled statistic
    bool heightIsZ = true;     ///< whether masses and TFCE are of z, or else of t
};

/// Freedman–Lane (Winkler et al. 2014, NeuroImage 92:381). Signs are flipped if the test concerns the mean, and
/// subjects are permuted if it does not.
NullProblem groupNull(Backend& backend, const RunFit& fit, const Matrix& weights, bool isF);
/// The runs' whitened residuals against the contrast's regressor, permuted and flipped.
NullProblem firstLevelNull(Backend& backend, const std::vector<RunFit>& fits, const std::vector<Matrix>& weights,
                           bool isF);

/// Finds each shuffle's largest statistic, without ever building shuffled data.
class NullSampler {
public:
    NullSampler(Backend& backend, NullProblem problem, const VoxelGraph& graph, const Threshold& threshold);
    /// For shuffles that are on the back end. Voxel maxima are partial correlations.
    Buffer<float> maxima(const Shuffles::Batch& shuffles) const;
    Index batchSize() const;

private:
    Backend& backend_;
    NullProblem problem_;
    Threshold threshold_;
    VoxelGraph graph_;
    Buffer<double> design_;
    Buffer<float> heights_;
};

struct NullDistribution {
    std::vector<float> maxima; ///< ascending; z, voxels, mass or TFCE
    Index planned = 0;
    bool exhaustive = false;

    /// The share of shuffles whose maximum reaches a value. The observed map counts as one, so it is never 0.
    float pOf(float value) const;
};

struct PermutationTest {
    NullDistribution null;
    std::vector<float> observed; ///< each voxel's measure, in the null's units
    std::vector<float> familywiseP;
};

/// `report` sees the null distribution as it fills in.
PermutationTest permutationTest(Backend& backend, const NullProblem& problem, const StatMap& map,
                                const VoxelGraph& graph, const Threshold& asked, Index permutations, std::uint64_t seed,
                                const std::function<void(const NullDistribution&)>& report = {});

} // namespace boldscope
