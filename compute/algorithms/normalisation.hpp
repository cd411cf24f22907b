#pragma once

#include "compute/algorithms/glm.hpp"

namespace boldscope {

/// Carries maps from a run's mask to a template's grid, by trilinear weights that are normalised within the mask.
class Normalisation {
public:
    /// Keeps the voxels of `target` that `toRun` takes into the run's mask.
    Normalisation(const Mask& native, const Mask& target, const Transform& toRun);

    const Mask& mask() const { return mask_; }
    /// The share of the run's mask, by volume, that the result covers.
    double coverage() const { return coverage_; }
    /// A t map is formed anew from its resampled effect and variance.
    StatMap resample(const StatMap& map) const;
    /// The result has unit length again.
    Buffer<float> resampleResiduals(Backend& backend, const Buffer<float>& residuals) const;

private:
    struct Sources {
        std::array<int, 8> slots;
        std::array<float, 8> weights;
    };
    void interpolate(const float* from, float* to) const;

    Mask mask_;
    std::vector<Sources> sources_;
    double coverage_ = 0;
};

} // namespace boldscope
