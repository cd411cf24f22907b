#pragma once

#include "app/steps/assess_quality.hpp"
#include "app/steps/place_masks.hpp"
#include "app/steps/select_scans.hpp"
#include "app/workflows/loading.hpp"

namespace boldscope {

/// Returns the kind of input of all workflows that take runs.
InputKind runsInput();

/// One subject's runs in the host's memory.
struct LoadedRuns : LoadedInputs {
    Node<std::vector<Sidecar>> sidecars;
    Node<std::vector<RunTiming>> timings;
    Node<std::vector<ScanSurvey>> surveys;
};

/// Whether a workflow needs to know when scans were taken, or only passes the TR on.
enum class TimingUse { Modelled, PassedOn };

/// Reads the runs. A missing TR is refused before any voxel is read.
LoadedRuns loadRuns(Executor& executor, const Settings& settings, TimingUse use = TimingUse::Modelled);

/// An analysis of runs that have been realigned and masked. Each list has an item for every run.
struct PreparedRuns : Analysis {
    Node<std::vector<Sidecar>> sidecars;
    Node<std::vector<RunTiming>> timings;
    Node<std::vector<ScanSurvey>> surveys;
    Node<Motion> motion;
    Node<std::vector<RunConfounds>> confounds;
    Node<std::vector<ScanSelection>> selections;
    Node<std::vector<Quality>> quality;
    SortedMasks usersMasks; ///< Those that lie in another space are applied when the anatomy is registered.
    /// These are the scans before and after resampling, on the back end. Each is empty once a later step has been
    /// offered it, unless the executor keeps values.
    Node<std::vector<Volumes>> acquired;
    Node<std::vector<Volumes>> resampled;

    /// Returns the number of runs.
    std::size_t count() const { return inputs->runs.size(); }
    /// Returns how long a run lasts, its dropped scans included.
    double seconds(std::size_t run) const { return timings[run].startOf(selections[run].scans); }
};

/// Takes loaded runs through realignment, the choice of scans and confounds, resampling and masking.
PreparedRuns prepareRuns(Executor& executor, const Settings& settings, LoadedRuns loaded);

} // namespace boldscope
