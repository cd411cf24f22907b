#pragma once

#include "compute/algorithms/threshold.hpp"

#include <optional>
#include <string>
#include <vector>

namespace boldscope {

/// What the inputs are, and how far they are taken. The command's name, in `commandNames`.
enum class Job { Analyze, Realign, Transients, Threshold, Group };
inline constexpr std::array commandNames{"analyze", "realign", "transients", "threshold", "group"};

/// Everything that decides an analysis. The initial values are the defaults; parameters.cpp describes each.
struct Settings {
    using List = std::vector<std::string>;

    Job job = Job::Analyze;
    List inputs;

    std::string orientation = "auto";
    std::optional<double> tr;
    std::string mask;
    std::string stat = "auto";
    std::string dof;
    std::optional<double> smoothness;

    std::optional<int> drop;
    std::string realign = "auto";
    std::string reference;
    std::string sliceTiming = "auto";
    std::optional<double> referenceTime;
    double fwhm = 6;

    std::string anat;
    std::string anatStart;
    std::string space = "native";
    std::string templateFile;
    double resolution = 2;
    std::string atlas;

    List events;
    List eventTables;
    List designs;
    std::string hrf = "spm";
    double hrfDelay = 0;
    int firBins = 8;
    List modulators;
    std::optional<double> highPass;
    List confounds;
    std::string confoundColumns;
    std::optional<double> censorFd;
    std::string noise = "auto";

    std::string test = "one-sample";
    std::optional<int> split;
    std::string covariates;
    std::string covariateColumns;

    List contrasts;
    List fContrasts;

    std::string threshold = "fdr:0.05";
    std::string sided = "two";
    std::string connectivity = "26";
    int minVoxels = 1;
    double clusterP = 0.001;
    int permutations = 5000;
    int seed = 1;

    int widths = 32;
    std::string transientsOf = "series";

    std::string backend = "auto";
    std::optional<int> threads;
    bool savedFromGpu = false; ///< no parameter: `auto` then takes the GPU again, since back ends round differently

    double cutoffSeconds() const { return highPass.value_or(128); }
    bool operator==(const Settings&) const = default;
};

/// Refuses a specification that is not METHOD:LEVEL.
Threshold thresholdOf(const Settings& settings);
std::string thresholdSpec(Method method, double level);

} // namespace boldscope
