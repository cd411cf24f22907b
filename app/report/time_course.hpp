#pragma once

#include "app/workflows/analysis.hpp"

namespace boldscope {

/// The mean series of some voxels with its fit, run after run. Censored scans are NaN.
struct TimeCourse {
    /// One line of a plot.
    struct Curve {
        std::string name;
        std::vector<double> x;
        std::vector<double> y;
    };

    std::string unit;
    std::vector<double> seconds;
    std::vector<double> signal; ///< This is the series less drift and confounds.
    std::vector<double> fitted; ///< This is the conditions' part of the model.
    std::vector<double> raw;
    std::vector<Curve> eventLocked; ///< Each condition has its average here, against seconds from its onsets.
    std::vector<Curve> spectra; ///< They are of the first run's residuals before and after whitening, against hertz.

    /// Returns the series as a table.
    std::string table() const;
};

/// Returns the time course of one of a map's clusters, counted from 1, or for 0 that of the voxel at a position in the
/// map's space. It is empty if no series was fitted there. Any thread may call this, also while the executor works.
TimeCourse timeCourseOf(const Analysis& analysis, const ThresholdedMap& map, int cluster, const Position& position);

} // namespace boldscope
