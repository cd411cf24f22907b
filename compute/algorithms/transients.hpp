#pragma once

#include "compute/algorithms/smoothing.hpp"

namespace boldscope {

/// Each voxel's best boxcar.
struct Transients {
    std::vector<float> score; ///< its sum, in standard deviations of such sums of that voxel's noise
    std::vector<float> firstScan;
    std::vector<float> scans;
    std::vector<float> p; ///< corrected for the search over onsets, widths and signs
    std::vector<float> z; ///< the signed normal value of that p
    Buffer<float> scales; ///< widths × voxels, in the back end's memory
};

/// Searches zero-mean series. `pool` averages neighbours' autocorrelations.
Transients findTransients(Backend& backend, const Buffer<float>& residuals, const Smoother& pool, int widths);

/// One signal's full bank, on the host: [scan × widths + width − 1].
std::vector<float> boxcarBank(Backend& backend, const std::vector<float>& signal, int widths);

} // namespace boldscope
