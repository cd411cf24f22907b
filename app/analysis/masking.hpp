#pragma once

#include "app/analysis/preprocess.hpp"

namespace boldscope {

/// The voxels that are analysed, and what they look like.
struct Masked {
    Mask mask;
    std::shared_ptr<const Image> mean;
    std::shared_ptr<const Image> tsnr; ///< mean over standard deviation, before smoothing
    bool hasBaseline = false;          ///< whether effects can be given in percent
    Facts facts;
};

/// The user's mask or the brain, less voxels that are flat, not finite, or ever out of view.
Masked maskRuns(Backend& backend, const Loaded& loaded, const Motion& motion, const ScanPlans& plans,
                const std::vector<Volumes>& runs, const Settings& settings);
/// For maps: the user's mask, or the voxels that are not 0 in any; always less those that are not finite.
Masked maskMaps(const Run& maps, const Settings& settings);

/// What the Quality tab and the confounds table show of one run, after realignment.
struct Quality {
    GlobalSignals signals;
    Buffer<float> carpet; ///< on the host: a row per sampled voxel, in standard deviations about its mean
};

Quality assessQuality(Backend& backend, const Volumes& run, const Mask& mask);

} // namespace boldscope
