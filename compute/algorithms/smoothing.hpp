#pragma once

#include "compute/core/backend.hpp"
#include "compute/core/geometry.hpp"

namespace boldscope {

constexpr double fwhmPerSigma = 2.3548200450309493;

/// Gaussian smoothing that is normalised within a mask, so that nothing outside it enters and edges keep their level.
class Smoother {
public:
    /// With a width of 0 it only picks out the mask's voxels.
    Smoother(Backend& backend, const Mask& mask, const Point& fwhmMm);

    /// From whole volumes. With `overwrite`, the CPU puts the result in their memory.
    Buffer<float> fromVolumes(const Buffer<float>& volumes, bool overwrite = false) const;
    /// From the mask's voxels.
    Buffer<float> fromPacked(const Buffer<float>& values) const;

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
