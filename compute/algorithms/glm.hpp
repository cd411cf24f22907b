#pragma once

#include "compute/algorithms/distributions.hpp"
#include "compute/algorithms/noise_model.hpp"
#include "compute/algorithms/smoothing.hpp"

namespace boldscope {

/// One run's fit, in the back end's memory. It holds all that contrasts of the retained columns need.
struct RunFit {
    Basis basis;
    bool centred = true;
    Buffer<float> series;
    Buffer<float> basisRows;
    Buffer<float> projections; ///< of least squares, on all of Q
    Buffer<float> estimates;
    Buffer<float> factor;
    Buffer<float> filter; ///< absent for least squares
    Buffer<float> residualSquares;
    Buffer<float> mean;
    Buffer<float> lastT; ///< only of least squares with one retained column

    /// Scaled to `length` unless that is 0. Whitening costs as many scans as the model's order.
    Buffer<float> residuals(Backend& backend, bool whitened, float length = 0) const;
};

/// The tables that fitting one basis under one noise model takes, ready on the back end.
class Fitter {
public:
    Fitter(Backend& backend, Basis basis, NoiseModel noise);
    /// `pool` averages autocorrelations among neighbours, for a noise model that asks for it.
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

/// The smoother that a pooled noise model uses, for data that was itself smoothed by `dataFwhmMm`.
Smoother noisePool(Backend& backend, const Mask& mask, double dataFwhmMm);

/// A statistic over a mask's voxels, on the host. Effect and variance are there only for t contrasts.
struct StatMap {
    std::string name;
    Distribution distribution;
    std::vector<float> statistic;
    std::vector<float> z;
    std::vector<float> effect;
    std::vector<float> variance;
};

/// One contrast's weights, ready on the back end.
class ContrastEvaluator {
public:
    struct Maps {
        Buffer<float> effect;
        Buffer<float> covariance;
        Buffer<float> statistic;
    };

    ContrastEvaluator(Backend& backend, const std::vector<RunFit>& fits, const std::vector<Matrix>& weights, bool isF);
    /// With `inPercent`, each run is scaled by its voxel's mean.
    Maps evaluate(const std::vector<RunFit>& fits, bool inPercent) const;
    StatMap download(const std::string& name, const Maps& maps) const;

private:
    Backend& backend_;
    Distribution distribution_;
    std::vector<Buffer<float>> weights_; ///< absent for a run that has nothing to say
    bool testsLastColumn_;
};

/// The generalised least-squares fit of one series under a voxel's filter, for plots.
Vector fittedSeries(const Basis& basis, const Vector& series, const Vector& filter);
/// The filter applied from rest.
Vector filtered(const Vector& series, const Vector& filter);

} // namespace boldscope
