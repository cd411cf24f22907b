#pragma once

#include "app/engine/step.hpp"
#include "app/io/atlas.hpp"
#include "app/steps/parameter.hpp"
#include "compute/inference/permutation.hpp"

// The steps that find a map's clusters and their names.
namespace boldscope {

/// A method with its level, as in fdr:0.05.
struct Criterion {
    Method method = Threshold().method;
    double level = Threshold().level;

    /// Returns it as users type it.
    std::string text() const;
    bool operator==(const Criterion&) const = default;
};

/// The user's options for thresholding.
struct ThresholdOptions {
    Criterion criterion;
    Sided sided = Threshold().sided;
    int connectivity = Threshold().connectivity;
    int minVoxels = Threshold().minVoxels;

    static ParameterTable table();
    bool operator==(const ThresholdOptions&) const = default;
};

/// Works out which voxels of a domain touch.
struct FindNeighbours {
    static constexpr const char* label = "threshold";
    int connectivity = Threshold().connectivity;

    Adjacency operator()(StepContext& context, const Domain& domain) const;
    static Footprint footprintOf(const Adjacency& result) { return Footprint().add(result.cells, result.slots); }
    bool operator==(const FindNeighbours&) const = default;
};

/// Thresholds one map, and finds its clusters.
struct ThresholdMap {
    static constexpr const char* label = "threshold";
    Threshold threshold;

    /// `resels` and `test` are there for the methods that need them.
    Thresholded operator()(StepContext& context, const StatMap& map, const Domain& domain, const Adjacency& adjacency,
                           const Resels* resels, const PermutationTest* test) const;
    static Footprint footprintOf(const Thresholded& result);
    bool operator==(const ThresholdMap&) const = default;
};

/// Reads the atlas that names the clusters of maps in MNI space.
struct ReadAtlas {
    static constexpr const char* label = "threshold";
    std::string file; ///< If it is empty, the installed atlas is used.

    Shared<Atlas> operator()(StepContext& context) const;
    static Footprint footprintOf(const Shared<Atlas>& atlas) { return Footprint().add(atlas->labels().values); }
    static ParameterTable table();
    bool operator==(const ReadAtlas&) const = default;
};

} // namespace boldscope
