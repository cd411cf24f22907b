#pragma once

#include "app/analysis/masking.hpp"
#include "compute/algorithms/normalisation.hpp"

namespace boldscope {

/// What the names of files in the template's space say after "space-".
inline constexpr const char* templateSpaceLabel = "MNI";

/// One registration, with both images placed in the same world so that it can be checked by eye.
struct Registered {
    std::string title;
    std::shared_ptr<const Image> target;
    std::shared_ptr<const Image> moved;
    Eigen::AlignedBox3d brain;
    double agreement = 0;
    bool good = false;
};

struct Anatomy {
    std::vector<Registered> steps;
    std::shared_ptr<const Image> underlay; ///< in the world of the maps
    std::optional<Transform> t1ToRun;      ///< of points
    Transform templateToRun = Transform::Identity();
    std::optional<Normalisation> normalised;
    /// Why it stopped, if a fit was poor. The maps then stay in the run's own space.
    std::string failure;
    Facts facts;
};

Anatomy registerRun(Backend& backend, const Masked& masked, const Settings& settings);

} // namespace boldscope
