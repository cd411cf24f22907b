#pragma once

#include "app/steps/smooth_runs.hpp"
#include "compute/glm/contrast.hpp"

namespace boldscope {

/// The user's choice of a noise model.
struct NoiseOptions {
    std::optional<int> order; ///< Without one, it follows from the TR and the run's length. Order 0 is least squares.

    /// Returns the name of the choice, as users type it.
    std::string name() const;
    static ParameterTable table();
    bool operator==(const NoiseOptions&) const = default;
};

/// Chooses the voxels that a run's whitening filter is estimated from, and lists their slots on the back end.
struct SampleNoise {
    static constexpr const char* label = "fit";

    Buffer<int> operator()(StepContext& context, const Domain& mask) const;
    static Footprint footprintOf(const Buffer<int>& slots) { return Footprint().add(slots); }
    bool operator==(const SampleNoise&) const = default;
};

/// Fits one run, or a group. It takes the basis by value, so a change to another run's design needs no new fit.
struct FitRun {
    static constexpr const char* label = "fit";
    std::size_t run = 0;
    Basis basis;
    NoiseModel noise;

    /// `sample` is there under the band model.
    RunFit operator()(StepContext& context, const Series& series, const Buffer<int>* sample) const;
    static Footprint footprintOf(const RunFit& fit);
    bool operator==(const FitRun&) const = default;
};

/// One contrast, as the steps that follow a fit take it.
struct TestedContrast {
    ContrastWeights weights;
    bool inPercent = false; ///< If so, effects are in percent of each voxel's mean in each run.

    /// Returns the noise that its effect is exposed to. That is as large as the series, so no step keeps it.
    ContrastNoise noiseIn(Backend& backend, const std::vector<RunFit>& fits) const {
        return noiseOf(backend, fits, weights, inPercent);
    }
    bool operator==(const TestedContrast&) const = default;
};

/// Makes the maps of one contrast from the fits of all runs.
struct EvaluateContrast {
    static constexpr const char* label = "contrast";
    std::string name;
    TestedContrast contrast;

    StatMap operator()(StepContext& context, const std::vector<RunFit>& fits) const;
    static Footprint footprintOf(const StatMap& map) {
        return Footprint().add(map.statistic, map.z, map.effect, map.variance, map.components);
    }
    bool operator==(const EvaluateContrast&) const = default;
};

} // namespace boldscope
