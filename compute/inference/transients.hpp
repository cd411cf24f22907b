#pragma once

#include "compute/preprocess/smoothing.hpp"

namespace boldscope {

/// For each voxel, the stretch of scans whose sum stands out most from its noise. Such a stretch is called a boxcar.
struct Transients {
    std::vector<float> score; ///< This is the boxcar's sum, in standard deviations of such sums of the voxel's noise.
    std::vector<float> firstScan;
    std::vector<float> scans;
    std::vector<float> p; ///< It is corrected for the search over onsets, widths and signs.
    std::vector<float> z; ///< This is the normal value of that p, with the sign of the score.
    Buffer<float> scales; ///< It has a row per width, which turns sums into scores. It is on the back end.
};

/// Returns the smoother that averages autocorrelations among neighbours, for data that was smoothed by `dataFwhmMm`.
Smoother noisePool(Backend& backend, const Domain& mask, double dataFwhmMm);

/// Searches series of zero mean for boxcars of up to `widths` scans. `pool` averages the neighbours' autocorrelations.
Transients findTransients(Backend& backend, const Buffer<float>& residuals, const Smoother& pool, int widths);

/// Returns every boxcar of one signal, on the host, at the index scan × widths + width − 1.
std::vector<float> boxcarBank(Backend& backend, const std::vector<float>& signal, int widths);

} // namespace boldscope
