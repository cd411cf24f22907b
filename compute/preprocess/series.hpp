#pragma once

#include "compute/core/backend.hpp"
#include "compute/space/domain.hpp"

namespace boldscope {

/// Says when each slice was taken, counted from the start of its scan.
struct SliceTimes {
    int axis = 2;
    std::vector<double> seconds;
    bool operator==(const SliceTimes&) const = default;
};

/// Interpolates every slice to the moment `referenceSeconds` within its scan. Only the `kept` scans enter the result,
/// so that a bad one does not spread to its neighbours. With `overwrite`, the result takes the place of the run.
Buffer<float> correctSliceTiming(Backend& backend, const Volumes& run, const SliceTimes& times, double trSeconds,
                                 double referenceSeconds, const std::vector<int>& kept, bool overwrite);

/// The mean and the standard deviation of each voxel over time.
struct MeanAndSpread {
    std::vector<float> mean;
    std::vector<float> deviation;
};

/// Measures each voxel over the given scans.
MeanAndSpread momentsOver(Backend& backend, const Buffer<float>& series, const std::vector<int>& scans);

/// Two summaries of a mask's voxels for each scan.
struct GlobalSignals {
    std::vector<double> mean;
    /// The root mean square change from the scan before, with the mask's mean scaled to 1000 (Power et al. 2012).
    std::vector<double> dvars;
};

/// Returns the weighted sum of each row. No weight may be negative.
std::vector<double> weightedSums(Backend& backend, const Buffer<float>& series, const std::vector<float>& weights);
/// Measures whole volumes within a mask on their grid.
GlobalSignals globalSignals(Backend& backend, const Buffer<float>& volumes, const Domain& mask);

/// Cuts windows of one size from an image at the given corners, and returns them on the host with a row for each.
/// A window that passes an edge of the image wraps around.
Buffer<float> gatherWindows(Backend& backend, const Buffer<float>& image,
                            const std::vector<std::array<int, 2>>& corners, int width, int height);

} // namespace boldscope
