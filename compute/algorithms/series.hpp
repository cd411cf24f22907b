#pragma once

#include "compute/core/backend.hpp"
#include "compute/core/geometry.hpp"

namespace boldscope {

/// When each slice was taken, from the start of its scan.
struct SliceTimes {
    int axis = 2;
    std::vector<double> seconds;
};

/// Moves every slice to `referenceSeconds` within its scan. Only the `kept` scans are used or changed.
Buffer<float> correctSliceTiming(Backend& backend, const Volumes& run, const SliceTimes& times, double trSeconds,
                                 double referenceSeconds, const std::vector<int>& kept, bool overwrite);

struct MeanAndSpread {
    std::vector<float> mean;
    std::vector<float> deviation;
};

MeanAndSpread momentsOver(Backend& backend, const Buffer<float>& series, const std::vector<int>& scans);

struct GlobalSignals {
    std::vector<double> mean;
    std::vector<double> dvars; ///< the root mean square change from the scan before, with the mask's mean at 1000
};

/// For each row, the sum of its values by weights that are not negative.
std::vector<double> weightedSums(Backend& backend, const Buffer<float>& series, const std::vector<float>& weights);
GlobalSignals globalSignals(Backend& backend, const Buffer<float>& volumes, const Mask& mask);

/// Windows of one size, cut from an image at the given corners, which wrap around its edges. A row each, on the host.
Buffer<float> gatherWindows(Backend& backend, const Buffer<float>& image,
                            const std::vector<std::array<int, 2>>& corners, int width, int height);

} // namespace boldscope
