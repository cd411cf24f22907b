#pragma once

#include "compute/space/image.hpp"

#include <map>

namespace boldscope {

/// What can be wrong with a single scan. The survey finds the first four.
enum class Damage { Blank, PartlyBlank, Brightness, Spike, NotRealigned, NotSteady };

/// What a run's values say about its scans, before anything is done to them.
struct ScanSurvey {
    int unsteady = 0;              ///< This many leading scans are brighter than the rest, by a robust z over 3.5.
    int typical = 0;               ///< This steady scan is the nearest to the run's median image.
    std::map<int, Damage> damaged; ///< These come after the unsteady ones.
    std::vector<float> levels;     ///< Each scan has its mean here.
    /// This is how well the noise of a voxel correlates with that of the next, along the axis where it does least.
    double neighbourCorrelation = 0;
};

/// Surveys a run that is in the host's memory. The order in which its voxels are stored makes no difference.
ScanSurvey surveyScans(const Volumes& onHost);

} // namespace boldscope
