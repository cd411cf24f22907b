#pragma once

#include "compute/glm/distributions.hpp"
#include "compute/glm/noise_model.hpp"
#include "compute/preprocess/smoothing.hpp"

namespace boldscope {

/// One run's fit, in the back end's memory. It holds all that contrasts of the retained columns need.
struct RunFit {
    Basis basis;
    bool centred = true; ///< If so, the kernels worked on each series less its first value.
    Buffer<float> series;
    Buffer<float> basisRows;
    Buffer<float> projections; ///< These are of least squares, on all columns of the basis.
    Buffer<float> estimates;
    Buffer<float> factor;
    Buffer<float> filter; ///< It is absent under least squares.
    Buffer<float> residualSquares;
    Buffer<float> mean;
    Buffer<float> lastT; ///< It is there only under least squares with one retained column.

    /// Returns the residuals, each series scaled to `length` unless that is 0. Whitened ones lack the first scans, as
    /// many as the order of the noise model.
    Buffer<float> residuals(Backend& backend, bool whitened, float length = 0) const;
};

/// Fits one basis under one noise model. It keeps the tables that this takes ready on the back end.
class Fitter {
public:
    Fitter(Backend& backend, Basis basis, NoiseModel noise);
    /// Fits every voxel. `pool` averages autocorrelations among neighbours, for a noise model that asks for it.
    RunFit fit(const Buffer<float>& series, const Smoother* pool = nullptr) const;

private:
    Backend& backend_;
    Basis basis_;
    NoiseModel noise_;
    int rank_;
    Buffer<float> columns_;
    Buffer<float> rows_;
    Buffer<float> constantShare_;
    Buffer<float> correction_;
    Buffer<float> grams_;
    Buffer<float> ends_;
    Buffer<float> lagGram_;
};

/// Returns the smoother that averages autocorrelations among neighbours, for data that was smoothed by `dataFwhmMm`.
Smoother noisePool(Backend& backend, const Domain& mask, double dataFwhmMm);

/// A statistic for each slot of a domain, on the host. Only t contrasts have an effect and a variance.
struct StatMap {
    std::string name;
    Distribution distribution;
    std::vector<float> statistic;
    std::vector<float> z;
    std::vector<float> effect;
    std::vector<float> variance;
};

/// Evaluates one contrast on the fits of some runs. It keeps the weights ready on the back end.
class ContrastEvaluator {
public:
    /// The maps of a contrast while they are on the back end.
    struct Maps {
        Buffer<float> effect;
        Buffer<float> covariance;
        Buffer<float> statistic;
    };

    ContrastEvaluator(Backend& backend, const std::vector<RunFit>& fits, const ContrastWeights& contrast);
    /// Computes the maps. With `inPercent`, each run's effect is scaled by the voxel's mean in that run.
    Maps evaluate(const std::vector<RunFit>& fits, bool inPercent) const;
    /// Brings the maps to the host, and adds z.
    StatMap download(const std::string& name, const Maps& maps) const;

private:
    Backend& backend_;
    Distribution distribution_;
    std::vector<Buffer<float>> weights_; ///< They are absent for a run that says nothing about the contrast.
    bool testsLastColumn_;
};

/// Returns the generalised least-squares fit of one series under a voxel's filter, for plots.
Vector fittedSeries(const Basis& basis, const Vector& series, const Vector& filter);
/// Applies a filter to a series that is taken to be 0 before its start.
Vector filtered(const Vector& series, const Vector& filter);

} // namespace boldscope
