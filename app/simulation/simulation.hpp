#pragma once

#include "app/io/text.hpp"
#include "compute/glm/design.hpp"
#include "compute/space/image.hpp"

namespace boldscope {

/// Says what to simulate.
struct SimulationOptions {
    Shape shape{64, 64, 44};
    Index scans = 150;
    std::uint64_t seed = 1;
    /// If so, the head has a size and a position of its own in the scanner's space, and a T1. If not, it is in MNI
    /// space.
    bool ownHead = false;
};

/// A run on the template's anatomy with EPI contrast, drift, the noise of BrainNoise, head motion, and two conditions:
/// `visual` activates the calcarine cortex by 2%, and `motor` the left precentral gyrus.
struct Simulation {
    Volumes run; ///< It is on the host.
    double trSeconds = 2;
    std::vector<Event> events;
    std::vector<Transform> motion; ///< Each leads from a point of the still head to its place in one scan.
    std::vector<std::pair<std::string, Image>> truth; ///< Each condition has its effect here, in percent.
    Transform templateToHead = Transform::Identity();
    std::optional<Image> t1;
};

/// Simulates a run. The same options always give the same one.
Simulation simulate(const SimulationOptions& options);

/// Adds a subject to a BIDS data set, with the truth under derivatives, and returns the run's path.
Path writeSimulation(const Simulation& simulation, const Path& dataset, const std::string& subject, bool compressed);

/// Returns the template's brain with the contrast of a T2*-weighted image, at 2 mm.
Image epiLikeTemplate();

} // namespace boldscope
