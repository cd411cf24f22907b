#pragma once

#include "app/analysis/results.hpp"

namespace boldscope {

/// The mean series of some voxels with its fit, run after run. Censored scans are NaN.
struct TimeCourse {
    std::string unit;
    std::vector<double> seconds;
    std::vector<double> signal; ///< less drift and confounds
    std::vector<double> fitted; ///< the conditions' part of the model
    std::vector<double> raw;

    struct Curve {
        std::string name;
        std::vector<double> x;
        std::vector<double> y;
    };
    std::vector<Curve> eventLocked; ///< per condition, against seconds from its onsets
    std::vector<Curve> spectra;     ///< of the first run's residuals, before and after whitening, against hertz

    std::string table() const;
};

/// Of one of a map's clusters, counted from 1, or for 0 of the voxel at `point`. Safe to call while the pipeline works.
TimeCourse timeCourseOf(const Results& results, const MapResult& map, int cluster, const Point& point);

/// When each scan of the series that were searched for transients starts, counting on from run to run.
std::vector<double> searchedScanSeconds(const Results& results);
/// The onset and the duration of each voxel's transient, in seconds.
std::pair<std::vector<float>, std::vector<float>> transientSeconds(const Results& results);
/// For each of those scans, the voxels whose surviving transient covers it.
std::vector<double> transientCounts(const Transients& transients, const Thresholded& thresholded, Index scans);

} // namespace boldscope
