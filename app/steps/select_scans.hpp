#pragma once

#include "app/steps/choose_confounds.hpp"
#include "app/steps/time_scans.hpp"

namespace boldscope {

/// Says which scans of one run are used. The design covers them from the first to the last, and censors the gaps.
struct ScanSelection {
    Index scans = 0;       ///< The run has this many in all.
    int dropped = 0;       ///< This many leading scans are left out as not yet steady.
    int damaged = 0;       ///< This many are left out as damaged.
    std::vector<int> kept; ///< They ascend, and there are at least two.

    /// Returns the scan that the design starts at.
    Index first() const { return kept.front(); }
    /// Returns the number of the design's rows.
    Index span() const { return kept.back() - kept.front() + 1; }
    /// Returns the rows of the design that are not kept.
    std::vector<int> censored() const;
    /// Returns the moments that the design's rows stand for.
    ScanTimes times(const RunTiming& timing) const;
    bool operator==(const ScanSelection&) const = default;
};

/// Leaves out each run's unsteady first scans, its damaged ones, and those in which the head moved too far. Throws an
/// InputError if most are damaged, or fewer than two are left.
struct SelectScans {
    static constexpr const char* label = "scans";
    std::optional<int> drop;
    std::optional<double> censorAboveMm;
    std::optional<bool> censorsDamage; ///< If it is unset, the workflow decides.
    bool keepsAll = false;             ///< A workflow that writes every scan sets this.

    std::vector<ScanSelection> operator()(StepContext& context, const Inputs& inputs,
                                          const std::vector<ScanSurvey>& surveys, const Motion& motion,
                                          const std::vector<RunConfounds>& confounds) const;
    static ParameterTable table();
    bool operator==(const SelectScans&) const = default;

private:
    ScanSelection select(const Run& run, const ScanSurvey& survey, std::span<const Alignment> alignments,
                         const RunConfounds& confounds, Facts& facts) const;
};

} // namespace boldscope
