#pragma once

#include "compute/algorithms/glm.hpp"
#include "compute/algorithms/random_field.hpp"
#include "compute/algorithms/voxel_graph.hpp"

#include <optional>

namespace boldscope {

enum class Method { None, Z, T, P, Fdr, Bonferroni, RandomField, PermVoxel, PermExtent, PermMass, PermTfce };
enum class Sided { Two, Positive, Negative };

inline constexpr std::array methodNames{"none", "z",          "t",           "p",         "fdr",      "bonferroni",
                                        "rft",  "perm-voxel", "perm-extent", "perm-mass", "perm-tfce"};

struct Threshold {
    Method method = Method::Fdr;
    double level = 0.05;
    Sided sided = Sided::Two;
    int connectivity = 26;
    int minVoxels = 1;
    double clusterP = 0.001;

    bool usesPermutations() const { return method >= Method::PermVoxel; }
    bool formsClusters() const { return method == Method::PermExtent || method == Method::PermMass; }
    /// F has one tail, whatever was asked for.
    Threshold forStatistic(const Distribution& distribution) const;
    /// The z beyond which a share `p` lies, in the tail or tails that are tested.
    double zOfLevel(double p) const { return zOfUpperTail(sided == Sided::Two ? p / 2 : p); }
    /// How far a value lies in a direction that is tested.
    float directed(float value) const {
        return sided == Sided::Two ? std::abs(value) : (sided == Sided::Positive ? value : -value);
    }
    std::vector<float> signs() const;
    bool operator==(const Threshold&) const = default;
};

struct Cluster {
    std::vector<int> slots;
    std::vector<int> peaks;            ///< the highest, then up to two more local maxima that lie 8 mm from the others
    double mass = 0;                   ///< the sum of |z| above the threshold
    std::optional<double> familywiseP; ///< the least of its voxels', under a method that gives one
};

struct Thresholded {
    Threshold threshold;
    double criticalZ = 0;          ///< infinite where no z would survive
    std::vector<int> labels;       ///< per voxel: 0, or its cluster's number from 1
    std::vector<Cluster> clusters; ///< highest peak first
    std::string wording;           ///< of the test, whatever it found
    std::string legend;            ///< the same, with the z that it came to
    Index survivors = 0;
    std::optional<Resels> resels;
};

/// What corrected methods need beyond the map.
struct Corrections {
    std::optional<Resels> resels;
    std::span<const float> familywiseP;
};

Thresholded applyThreshold(const StatMap& map, const Mask& mask, const VoxelGraph& graph, const Threshold& asked,
                           const Corrections& corrections = {});

/// The level at which the same method would cut at `z`; for a slider. Not for permutation methods.
double levelAt(const StatMap& map, const Thresholded& thresholded, double z);

} // namespace boldscope
