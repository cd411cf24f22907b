#pragma once

#include "app/steps/designs.hpp"
#include "app/steps/select_scans.hpp"

namespace boldscope {

/// The column and the contrast of a made-up condition have this name.
inline constexpr const char* probeName = "made-up";

/// Designs with a made-up condition in them.
struct ProbedDesigns {
    Designs designs;
    double blockSeconds = 0; ///< It is 0 if the condition has brief events.
    /// This is the condition's regressor over all runs, less what the real design explains, at unit length.
    Vector regressor;
};

/// Adds a made-up condition to every run: blocks of 10 to 30 s that are on and off for equally long, or brief events 3
/// to 12 s apart. It is drawn again until it shares at most a quarter of its variance with the real conditions, since
/// whatever those leave unmodelled would otherwise count as a false positive.
struct AddProbe {
    static constexpr const char* label = "design";
    bool inBlocks = true;
    std::uint64_t seed = 0;

    ProbedDesigns operator()(StepContext& context, const Designs& designs, const std::vector<Basis>& bases,
                             const std::vector<RunTiming>& timings, const std::vector<ScanSelection>& selections) const;
    static Footprint footprintOf(const ProbedDesigns& result) { return result.designs.footprint(); }
    bool operator==(const AddProbe&) const = default;
};

} // namespace boldscope
