#pragma once

#include "app/io/text.hpp"
#include "compute/algorithms/design.hpp"
#include "compute/core/geometry.hpp"

namespace boldscope {

struct SimulationOptions {
    Shape shape{64, 64, 44};
    Index scans = 150;
    std::uint64_t seed = 1;
    /// A head of its own size and position in the scanner's space, with a T1. Otherwise it lies in MNI space.
    bool ownHead = false;
};

/// A run on the template's anatomy with EPI contrast, drift, coloured noise, head motion, and two conditions: `visual`
/// activates the calcarine cortex by 2%, and `motor` the left precentral gyrus.
struct Simulation {
    Volumes run; ///< on the host
    double trSeconds = 2;
    std::vector<Event> events;
    std::vector<Transform> motion;                    ///< from a point of the still head to its place in each scan
    std::vector<std::pair<std::string, Image>> truth; ///< each condition's effect in percent
    Transform templateToHead = Transform::Identity();
    std::optional<Image> t1;
};

Simulation simulate(const SimulationOptions& options);

/// Adds a subject to a BIDS data set, with the truth under derivatives. Returns the run's path.
Path writeSimulation(const Simulation& simulation, const Path& dataset, const std::string& subject, bool compressed);

/// The template's brain with the contrast of a T2*-weighted image, at 2 mm.
Image epiLikeTemplate();

} // namespace boldscope
