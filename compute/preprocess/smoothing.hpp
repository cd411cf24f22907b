#pragma once

#include "compute/core/backend.hpp"
#include "compute/space/domain.hpp"

namespace boldscope {

/// A Gaussian's full width at half its maximum is this many standard deviations.
constexpr double fwhmPerSigma = 2.3548200450309493;

/// Smooths with a Gaussian that is normalised within a mask, so that nothing outside enters and edges keep their level.
class Smoother {
public:
    /// With a width of 0, the smoother only picks out the mask's voxels.
    Smoother(Backend& backend, const Domain& mask, const Point& fwhmMm);

    /// Smooths whole volumes, and returns the mask's voxels. With `overwrite`, the CPU puts them in the volumes'
    /// memory.
    Buffer<float> fromVolumes(const Buffer<float>& volumes, bool overwrite = false) const;
    /// Smooths rows that hold the mask's voxels only.
    Buffer<float> fromPacked(const Buffer<float>& values) const;
    /// Calls `visit` with each of the tables that it keeps on the back end.
    template <class Visit> void forTables(const Visit& visit) const { visit(voxels_, slots_, gain_); }

private:
    Buffer<float> apply(const Buffer<float>& in, bool packed, Buffer<float> out) const;

    Backend& backend_;
    Shape shape_;
    Buffer<int> voxels_;
    Buffer<int> slots_;
    std::array<Buffer<float>, 3> taps_;
    Buffer<float> gain_;
};

} // namespace boldscope
