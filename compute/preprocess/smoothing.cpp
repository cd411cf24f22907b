#include "compute/preprocess/smoothing.hpp"

namespace boldscope {
namespace {

/// Out to four standard deviations, or across the whole grid if that is less.
std::vector<float> gaussianTaps(double sigmaVoxels, int length) {
    const int radius = std::min(static_cast<int>(std::lround(4 * sigmaVoxels)), length - 1);
    std::vector<float> taps(2 * radius + 1, 1);
    for (int i = 1; i <= radius; ++i) {
        taps[radius - i] = taps[radius + i] = static_cast<float>(std::exp(-0.5 * i * i / (sigmaVoxels * sigmaVoxels)));
    }
    return taps;
}

} // namespace

Smoother::Smoother(Backend& backend, const Domain& mask, const Point& fwhmMm)
    : backend_(backend), shape_(mask.geometry.shape), voxels_(backend.upload(mask.voxels)),
      slots_(backend.upload(mask.slots())), gain_(backend.upload(std::vector<float>(mask.size(), 1))) {
    const Point sigma = fwhmMm.cwiseQuotient(mask.geometry.voxelSize()) / fwhmPerSigma;
    for (int axis = 0; axis < 3; ++axis) taps_[axis] = hostRow(gaussianTaps(sigma[axis], shape_[axis]));
    auto weights = backend.downloadRow(fromPacked(gain_));
    for (float& weight : weights) weight = 1 / weight;
    gain_ = backend.upload(weights);
}

Buffer<float> Smoother::fromVolumes(const Buffer<float>& volumes, bool overwrite) const {
    const bool inPlace = overwrite && backend_.onHost();
    return apply(volumes, false,
                 inPlace ? volumes.narrowed(voxels_.columns) : backend_.allocate(volumes.rows, voxels_.columns));
}

Buffer<float> Smoother::fromPacked(const Buffer<float>& values) const {
    return apply(values, true, backend_.allocate(values.rows, voxels_.columns));
}

Buffer<float> Smoother::apply(const Buffer<float>& in, bool packed, Buffer<float> out) const {
    backend_.run(Smooth{.volumes = in,
                        .packed = packed,
                        .shape = shape_,
                        .voxels = voxels_,
                        .slots = slots_,
                        .taps = {taps_[0], taps_[1], taps_[2]},
                        .gain = gain_,
                        .smoothed = out});
    return out;
}

} // namespace boldscope
