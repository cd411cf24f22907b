#pragma once

#include "app/engine/step.hpp"
#include "app/steps/parameter.hpp"
#include "app/study/companions.hpp"
#include "app/study/runs.hpp"
#include "compute/preprocess/survey.hpp"

// The steps that bring the inputs into memory. They are apart so that a changed sidecar does not read the scans again.
namespace boldscope {

/// Returns the parameters of HeaderOptions, which every step that reads an image goes by.
ParameterTable headerParameters();

/// Reads the headers of the inputs, and sorts the files into runs.
struct OpenInputs {
    static constexpr const char* label = "load";
    /// This is `findRuns`, `findGroupMaps` or `findSingleMap`.
    Inputs (*find)(Sources&, const std::vector<std::string>&, HeaderOptions) = findRuns;
    std::vector<std::string> paths;
    HeaderOptions options;

    Inputs operator()(StepContext& context) const;
    bool operator==(const OpenInputs&) const = default;
};

/// Reads each run's sidecars. Throws an InputError if they show that two runs are echoes of one acquisition.
struct ReadSidecars {
    static constexpr const char* label = "load";

    std::vector<Sidecar> operator()(StepContext& context, const Inputs& inputs) const;
    bool operator==(const ReadSidecars&) const = default;
};

/// Reads each run's values into the host's memory. Throws a HostMemoryError at once if they will not fit.
struct ReadScans {
    static constexpr const char* label = "load";

    std::vector<Scans> operator()(StepContext& context, const Inputs& inputs) const;
    static Footprint footprintOf(const std::vector<Scans>& runs);
    bool operator==(const ReadScans&) const = default;
};

/// Finds each run's unsteady and damaged scans, and its most typical one. Throws an InputError if two runs are copies.
struct SurveyScans {
    static constexpr const char* label = "load";

    std::vector<ScanSurvey> operator()(StepContext& context, const Inputs& inputs,
                                       const std::vector<Scans>& runs) const;
    bool operator==(const SurveyScans&) const = default;
};

/// Puts each run in the back end's memory. The CPU shares the host's.
struct UploadScans {
    static constexpr const char* label = "realign";

    std::vector<Volumes> operator()(StepContext& context, const std::vector<Scans>& runs) const;
    static Footprint footprintOf(const std::vector<Volumes>& runs);
    bool operator==(const UploadScans&) const = default;
};

} // namespace boldscope
