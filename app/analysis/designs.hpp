#pragma once

#include "app/analysis/preprocess.hpp"
#include "compute/algorithms/model.hpp"

namespace boldscope {

struct Designs {
    std::vector<Design> runs;
    std::vector<std::vector<Event>> events; ///< per run; empty under --design
    std::vector<Contrast> defaultContrasts; ///< none if there are no events
    std::vector<Path> files;
    Facts facts;

    /// The names of all runs' columns, each once.
    std::vector<std::string> columnNames() const;
};

/// Made-up blocks, on and off for equally long, that are added to every run's design as the column `probeName`.
struct Probe {
    double blockSeconds = 0;
    double startSeconds = 0;
    bool operator==(const Probe&) const = default;
};
inline constexpr const char* probeName = "made-up blocks";

/// A run without events gets a design of confounds and drift alone.
Designs designRuns(const Loaded& loaded, const ScanPlans& plans, const Settings& settings,
                   std::optional<Probe> probe = {});
Designs designGroup(const Run& maps, const Settings& settings);
/// The maps as a series over the mask, on the host. For a paired test, their differences.
Buffer<float> groupSeries(const Run& maps, const Mask& mask, const Settings& settings);

struct Modelled {
    std::vector<Contrast> contrasts;
    Model model;
    Facts facts;
};

Modelled modelDesigns(const Designs& designs, const Settings& settings);

} // namespace boldscope
