#pragma once

#include "compute/glm/glm.hpp"
#include "compute/space/domain.hpp"

namespace boldscope {

/// Carries maps from a run's mask to a template's grid, by trilinear weights that are normalised within the mask.
class Normalisation {
public:
    /// Keeps the voxels of `target` that `toRun` takes into the run's mask. Throws a SpaceMismatch unless it leads from
    /// the space of `target` to that of `native`.
    Normalisation(const Domain& native, const Domain& target, const Mapping& toRun);

    /// Returns the share of the run's mask, by volume, that the result covers.
    double coverage() const { return coverage_; }
    /// Resamples a map. A t map is formed anew from its resampled effect and variance.
    StatMap resample(const StatMap& map) const;
    /// Resamples residuals, and scales each series of the result to unit length.
    Buffer<float> resampleResiduals(Backend& backend, const Buffer<float>& residuals) const;
    /// Returns the size of its tables on the host.
    Index bytes() const { return domain.size() * Index{sizeof(int) + sizeof(Corners)}; }

    Domain domain; ///< These are the template's voxels that the results have values for.

private:
    /// The eight voxels of the run around one of the template's.
    struct Corners {
        std::array<int, 8> slots;
        std::array<float, 8> weights;
    };
    void interpolate(const float* from, float* to) const;

    std::vector<Corners> corners_;
    double coverage_ = 0;
};

} // namespace boldscope
