#pragma once

#include "compute/glm/contrast.hpp"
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
    /// Resamples the map of a contrast, given its `ContrastNoise::residuals`. Averaging neighbours takes out the noise
    /// that they do not share, so the variances are those that interpolating the residuals would give.
    StatMap resample(Backend& backend, const StatMap& map, const Buffer<float>& residuals) const;
    /// Resamples each row of series.
    Buffer<float> resample(Backend& backend, const Buffer<float>& series) const;
    /// Returns the size of its tables on the host.
    Index bytes() const {
        return domain.size() * Index{sizeof(int) + sizeof(Corners)} + native_.size() * Index{sizeof(int)};
    }

    Domain domain; ///< These are the template's voxels that the results have values for.

private:
    /// The eight voxels of the run around one of the template's.
    struct Corners {
        std::array<int, 8> slots;
        std::array<float, 8> weights;
    };
    void interpolate(const float* from, float* to) const;
    /// Returns the variance of each interpolated value, where the run's voxels have these standard deviations and
    /// correlate as the products of their residuals say.
    std::vector<float> variances(const std::vector<float>& spreads, const Buffer<float>& products) const;

    Domain native_;
    std::vector<Corners> corners_;
    double coverage_ = 0;
};

} // namespace boldscope
