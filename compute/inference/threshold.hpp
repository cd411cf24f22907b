#pragma once

#include "compute/glm/contrast.hpp"
#include "compute/inference/random_field.hpp"
#include "compute/space/adjacency.hpp"

#include <optional>

namespace boldscope {

/// The ways to decide which voxels survive. Those from `PermVoxel` on need a permutation test.
enum class Method { None, Z, T, P, Fdr, Bonferroni, RandomField, PermVoxel, PermExtent, PermMass, PermTfce };
/// The tails that are tested.
enum class Sided { Two, Positive, Negative };

/// The name of each method, as users type it.
inline constexpr std::array methodNames{"none", "z",          "t",           "p",         "fdr",      "bonferroni",
                                        "rft",  "perm-voxel", "perm-extent", "perm-mass", "perm-tfce"};

/// All that decides which voxels of a map survive, and how they form clusters.
struct Threshold {
    Method method = Method::Fdr;
    double level = 0.05; ///< It is a z, a t or a probability, as the method has it.
    Sided sided = Sided::Two;
    int connectivity = 26;
    int minVoxels = 1;
    double clusterP = 0.001; ///< Under `PermExtent` and `PermMass`, voxels beyond this p form the clusters.

    /// Says whether the method needs a permutation test.
    bool usesPermutations() const { return method >= Method::PermVoxel; }
    /// Says whether the method tests whole clusters.
    bool formsClusters() const { return method == Method::PermExtent || method == Method::PermMass; }
    /// Returns the threshold as it applies to a statistic. F has one tail, whatever was asked for.
    Threshold forStatistic(const Distribution& distribution) const;
    /// Returns the z beyond which a share `p` lies, in the tail or tails that are tested.
    double zOfLevel(double p) const { return zOfUpperTail(sided == Sided::Two ? p / 2 : p); }
    /// Returns how far a value lies in a direction that is tested.
    float directed(float value) const {
        return sided == Sided::Two ? std::abs(value) : (sided == Sided::Positive ? value : -value);
    }
    /// Returns 1, −1 or both, for the tails that are tested.
    std::vector<float> signs() const;
    bool operator==(const Threshold&) const = default;
};

/// Surviving voxels of one sign that touch.
struct Cluster {
    std::vector<int> slots;
    std::vector<int> peaks; ///< The highest voxel is followed by up to two local maxima that lie 8 mm from the others.
    double mass = 0;        ///< This is the sum of |z| above the threshold.
    std::optional<double> familywiseP; ///< It is the least of its voxels', under a method that gives one.
};

/// What survives a threshold.
struct Thresholded {
    Threshold threshold;
    double criticalZ = 0;          ///< It is infinite where no z would survive.
    std::vector<int> labels;       ///< Each slot has 0, or the number of its cluster, counted from 1.
    std::vector<Cluster> clusters; ///< The one with the highest peak comes first.
    std::string wording;           ///< It describes the test, whatever that found.
    std::string legend;            ///< It adds the z that the test came to.
    Index survivors = 0;
    std::optional<Resels> resels;
};

/// What the corrected methods need beyond the map.
struct Corrections {
    std::optional<Resels> resels;
    std::span<const float> familywiseP;
};

/// Thresholds a map and finds its clusters. Throws an InputError if the method does not suit the statistic.
Thresholded applyThreshold(const StatMap& map, const Domain& mask, const Adjacency& adjacency, const Threshold& asked,
                           const Corrections& corrections = {});

/// Returns the level at which the same method would cut at `z`, for a slider. It does not serve permutation methods.
double levelAt(const StatMap& map, const Thresholded& thresholded, double z);

} // namespace boldscope
