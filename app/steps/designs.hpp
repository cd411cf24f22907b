#pragma once

#include "app/engine/footprint.hpp"
#include "app/steps/parameter.hpp"
#include "compute/glm/groups.hpp"

// What the steps that design runs and groups have in common.
namespace boldscope {

/// The design of each run, or the one design of a group.
struct Designs {
    std::vector<Design> runs;
    std::vector<std::vector<Event>> events; ///< Each run has its events here, unless its design was given whole.
    std::vector<Contrast> defaultContrasts; ///< There are none if there are no events.
    Grouping blocks;                        ///< A group may have these exchangeability blocks.

    /// Returns the names of all runs' columns, each once.
    std::vector<std::string> columnNames() const;
    /// Returns the memory that they take.
    Footprint footprint() const;
};

/// Complete design matrices that the user supplies.
struct GivenDesigns {
    std::vector<std::string> files;

    static ParameterTable table();
    bool operator==(const GivenDesigns&) const = default;
};

} // namespace boldscope
