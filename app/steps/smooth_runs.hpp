#pragma once

#include "app/steps/select_scans.hpp"
#include "compute/preprocess/smoothing.hpp"

namespace boldscope {

/// What is fitted of each run, on the back end: a row for each row of its design, and a column for each slot of the
/// mask.
using Series = std::vector<Buffer<float>>;

/// Smooths the runs within the mask, and keeps the mask's voxels only.
struct SmoothRuns {
    static constexpr const char* label = "smooth";
    std::optional<double> fwhmMm;

    /// Returns the width that is used for a grid. The default suits the size of the head.
    double fwhmOn(const Geometry& grid) const;
    Series operator()(StepContext& context, Lent<std::vector<Volumes>> runs, const Domain& mask,
                      const std::vector<ScanSelection>& selections) const;
    static Footprint footprintOf(const Series& series) { return Footprint().add(series); }
    static ParameterTable table();
    bool operator==(const SmoothRuns&) const = default;
};

} // namespace boldscope
