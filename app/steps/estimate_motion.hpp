#pragma once

#include "app/engine/step.hpp"
#include "app/steps/parameter.hpp"
#include "app/study/runs.hpp"
#include "compute/preprocess/survey.hpp"
#include "compute/registration/motion.hpp"

namespace boldscope {

/// Where the head was in every scan.
struct Motion {
    NiftiHeader grid;                         ///< All runs end up on this grid, and in its space.
    std::vector<std::vector<Alignment>> runs; ///< It is empty if the runs are not realigned.

    /// Says whether the runs are realigned.
    bool applied() const { return !runs.empty(); }
    /// Returns the transforms that lead from the common grid's world to that of some scans of a run.
    std::vector<Transform> transforms(std::size_t run, const std::vector<int>& scans) const;
    /// Does the same for all its scans.
    std::vector<Transform> transforms(std::size_t run) const;
};

/// Whether to realign. `Auto` passes over preprocessed files and data that cannot be registered, which `On` refuses.
enum class Realign { Auto, On, Off };

/// What the scans are realigned to. With neither member, it is the first run's most typical scan.
struct MotionReference {
    std::optional<double> scan; ///< It counts from 0, in the first run.
    std::string file;
    bool operator==(const MotionReference&) const = default;
};

/// Registers every scan of every run to one reference. Throws an InputError if most scans of a run do not match it, or
/// if runs on different grids are not realigned.
struct EstimateMotion {
    static constexpr const char* label = "realign";
    Realign mode = Realign::Auto;
    MotionReference reference;

    /// `runs` are on the back end. `form` is for reading a reference that is a file.
    Motion operator()(StepContext& context, const Inputs& inputs, const std::vector<Volumes>& runs,
                      const std::vector<ScanSurvey>& surveys, HeaderForm form) const;
    static ParameterTable table();
    bool operator==(const EstimateMotion&) const = default;
};

} // namespace boldscope
