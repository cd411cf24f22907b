#pragma once

#include "compute/inference/shuffles.hpp"

namespace boldscope {

/// The data and the design as they would be without an effect, ready to be shuffled.
struct NullProblem {
    Buffer<float> residuals; ///< Each voxel's series has unit length. They are on the back end.
    Matrix design;
    ShuffledColumns columns; ///< It says what the design's columns are.
    Exchange exchange = Exchange::FlipSigns;
    Grouping blocks;           ///< It is empty if the rows are free.
    Distribution distribution; ///< This is the distribution of a shuffled statistic.
    bool heightIsZ = true;     ///< If so, cluster masses and TFCE are of z, and otherwise of t.
    /// If so, the map's statistic is not quite the shuffled one, and the unshuffled design gives the observed values.
    bool observesItself = false;
};

/// What the rows of a group's design have in common, as far as it bears on one contrast.
struct SubjectStructure {
    Grouping varianceGroups;
    Grouping blocks; ///< These are exchangeability blocks, if there are any.
    bool permutesWithinBlocks = false;

    /// Says whether there are several variance groups.
    bool hasUnequalVariances() const { return countOf(varianceGroups) > 1; }
    bool operator==(const SubjectStructure&) const = default;
};

/// Decides how `blocks` restrict the shuffles of a contrast. There are none to heed if all rows are in one, or if the
/// contrast compares whole blocks that the design gives a mean each, as the groups in FEAT's design.grp are.
SubjectStructure structureOf(const Design& design, const Basis& basis, const Contrast& contrast, const Grouping& blocks,
                             bool equalVariances);

/// Sets a group's test up by the method of Freedman and Lane (Winkler et al. 2014, NeuroImage 92:381). Subjects are
/// permuted, unless the test concerns the mean or their variances may differ; then their signs are flipped. With
/// blocks, rows are permuted within them if the tested effect varies there, and otherwise whole blocks are flipped.
NullProblem groupNull(Backend& backend, const RunFit& fit, const ContrastWeights& contrast,
                      const SubjectStructure& structure = {});

/// Sets one subject's test up. The contrast's noise, which this overwrites, is permuted and flipped against its
/// regressors.
NullProblem firstLevelNull(Backend& backend, const ContrastNoise& noise, bool isF);

} // namespace boldscope
