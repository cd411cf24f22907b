#pragma once

#include "compute/glm/noise_model.hpp"
#include "compute/glm/time_filter.hpp"

namespace boldscope {

/// One run's fit, in the back end's memory. It holds all that any contrast needs, so a new one takes no pass over the
/// series.
struct RunFit {
    Basis basis;
    NoiseModel noise;
    bool centred = true; ///< If so, the kernels worked on each series less its first value.
    Buffer<float> series;
    Buffer<float> basisRows;   ///< Their sum, weighted by the projections, is what the residuals lack.
    Buffer<float> projections; ///< Under AR(1), these are of least squares.
    Buffer<float> estimates;
    Matrix toEstimates; ///< Weights on the basis, times this, are weights on the estimates.
    /// These are the products of the whitened residuals from lag 0 on, of which only the band model has more than one.
    Buffer<float> lagProducts;
    Buffer<float> mean;
    Buffer<float> lastT; ///< Least squares gives t of the basis's last column as it goes.

    /// What only the band model has.
    struct Whitening {
        TimeFilter filter;
        TimeFilter::Tables tables;
        Matrix columns; ///< They are orthonormal, and span the whitened design and then its derivatives.
    } whitening;

    /// What only AR(1) has. FitAr1 describes both.
    struct Autoregression {
        Buffer<float> lagWeight;
        Buffer<float> spectrum;
    } ar1;

    /// Describes the residuals to a kernel. Under the band model they are whitened.
    FitResiduals residuals() const;
};

/// Fits one basis under one noise model. It keeps the tables that this takes ready on the back end.
class Fitter {
public:
    Fitter(Backend& backend, Basis basis, NoiseModel noise = {});
    /// Fits every voxel. The band model takes its filter from the voxels in `sample`, or without one from all.
    RunFit fit(const Buffer<float>& series, Indices sample = {}) const;

private:
    RunFit leastSquares(const Buffer<float>& series, Out lagProduct = {}) const;
    RunFit underAr1(const Buffer<float>& series) const;
    RunFit underOneFilter(const Buffer<float>& series, Indices sample) const;

    Backend& backend_;
    Basis basis_;
    NoiseModel noise_;
    Matrix toEstimates_;
    Matrix correction_;
    Buffer<float> columns_;
    Buffer<float> rows_;
    Buffer<float> constantShare_;
    Buffer<float> spectrum_;
};

/// Scales each series on a back end to a Euclidean length of 1, in place.
void scaleToUnitLength(Backend& backend, const Buffer<float>& series);

/// Returns the generalised least-squares fit of one series on the host, for plots.
Vector fittedSeries(const Basis& basis, const Vector& series, const TimeFilter& whitening);

} // namespace boldscope
