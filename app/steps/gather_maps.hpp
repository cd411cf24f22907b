#pragma once

#include "app/steps/smooth_runs.hpp"

namespace boldscope {

/// Puts a group's maps on the back end, as one series over the mask with a row for each subject.
struct GatherMaps {
    static constexpr const char* label = "smooth";
    bool paired = false; ///< If so, each row is a map of the first half less its partner in the second.

    /// `maps` has one item, whose scans are the maps.
    Series operator()(StepContext& context, const std::vector<Scans>& maps, const Domain& mask) const;
    static Footprint footprintOf(const Series& series) { return Footprint().add(series); }
    bool operator==(const GatherMaps&) const = default;
};

} // namespace boldscope
