#pragma once

#include "app/steps/smooth_runs.hpp"
#include "compute/glm/glm.hpp"

namespace boldscope {

/// The user's choice of a noise model.
struct NoiseOptions {
    std::optional<int> order; ///< Without one, it follows from the TR and the run's length. Order 0 is least squares.

    /// Returns the name of the choice, as users type it.
    std::string name() const;
    static ParameterTable table();
    bool operator==(const NoiseOptions&) const = default;
};

/// Prepares the averaging of autocorrelations among neighbours, for data that was smoothed by `dataFwhmMm`.
struct PoolNoise {
    static constexpr const char* label = "fit";
    double dataFwhmMm = 0;

    Smoother operator()(StepContext& context, const Domain& mask) const;
    static Footprint footprintOf(const Smoother& pool);
    bool operator==(const PoolNoise&) const = default;
};

/// Fits one run, or a group. It takes the basis by value, so contrasts that leave the basis as it is need no new fit.
struct FitRun {
    static constexpr const char* label = "fit";
    std::size_t run = 0;
    Basis basis;
    NoiseModel noise;

    /// `pool` is there if the noise model is pooled.
    RunFit operator()(StepContext& context, const Series& series, const Smoother* pool) const;
    static Footprint footprintOf(const RunFit& fit);
    bool operator==(const FitRun&) const = default;
};

/// Makes the maps of one contrast from the fits of all runs.
struct EvaluateContrast {
    static constexpr const char* label = "contrast";
    std::string name;
    ContrastWeights weights;
    bool inPercent = false;

    StatMap operator()(StepContext& context, const std::vector<RunFit>& fits) const;
    static Footprint footprintOf(const StatMap& map) {
        return Footprint().add(map.statistic, map.z, map.effect, map.variance);
    }
    bool operator==(const EvaluateContrast&) const = default;
};

} // namespace boldscope
