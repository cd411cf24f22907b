#pragma once

#include "compute/glm/model.hpp"
#include "compute/space/domain.hpp"

#include <optional>

namespace boldscope {

/// The ways in which a fit treats the noise.
enum class NoiseKind {
    White, ///< This is ordinary least squares.
    Ar1,   ///< Each voxel has its own first-order autoregression.
    Band   ///< One filter whitens the run, and each voxel's variance is measured in the contrast's band of frequencies.
};

/// How one run's noise is modelled.
struct NoiseModel {
    NoiseKind kind = NoiseKind::White;
    int order = 0;    ///< This is the order of the autoregression that whitens.
    int bandLags = 0; ///< The variance in a band is measured from the residuals' products up to this lag.
    bool operator==(const NoiseModel&) const = default;
};

/// Returns least squares for a wanted order of 0, AR(1) for 1, and else the band model. Its filter has the wanted
/// order, or without one the order that suits the TR, as far as the run is long enough. Throws an InputError if the
/// design leaves too few degrees of freedom for any model but least squares.
NoiseModel noiseModelFor(std::optional<int> wantedOrder, double trSeconds, const Basis& basis);

/// Returns the matrix that takes the residuals' autocovariance at lags 0 to `order` to an unbiased one of the noise.
/// Projecting out the design makes residuals look whiter than the noise is (Worsley et al. 2002, NeuroImage 15:1).
Matrix biasCorrection(const Basis& basis, int order);

/// Returns the slots of a few thousand voxels that stand for the whole mask in the mean autocorrelation. They are
/// chosen by their positions, so the order in which an image is stored does not matter.
std::vector<int> noiseSample(const Domain& mask);

/// Returns the noise's mean autocorrelation from lag 0 on, given the lag products of least-squares residuals on the
/// host. It is shrunk towards white noise as far as it takes to be positive definite.
Vector meanAutocorrelation(const Buffer<float>& products, const Matrix& correction);

} // namespace boldscope
