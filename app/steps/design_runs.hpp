#pragma once

#include "app/steps/designs.hpp"
#include "app/steps/read_events.hpp"
#include "app/steps/select_scans.hpp"

namespace boldscope {

/// Builds each run's design from its events, confounds and drift, or reads the one that was given. A run without events
/// gets confounds and drift alone. Throws an InputError if a design does not fit its
/// run.
struct DesignRuns {
    static constexpr const char* label = "design";
    static constexpr double defaultCutoffSeconds = 128;
    Hrf hrf;
    double hrfDelaySeconds = 0;
    int firBins = 8;
    std::optional<double> highPassSeconds;

    /// `events` is null if the designs are given.
    Designs operator()(StepContext& context, const Inputs& inputs, const std::vector<RunTiming>& timings,
                       const std::vector<ScanSelection>& selections, const std::vector<RunConfounds>& confounds,
                       const std::vector<RunEvents>* events, const GivenDesigns& given) const;
    /// Returns the period beyond which a change counts as drift, or 0 if none does.
    double cutoffSeconds() const { return highPassSeconds.value_or(defaultCutoffSeconds); }
    static Footprint footprintOf(const Designs& designs) { return designs.footprint(); }
    static ParameterTable table();
    bool operator==(const DesignRuns&) const = default;
};

} // namespace boldscope
