#pragma once

#include <string>
#include <vector>

namespace boldscope {

/// A value that an analysis used, and where it came from. Users see these, so that nothing is inferred in silence.
struct Fact {
    std::string name;
    std::string value;
    std::string source;
    bool warning = false; ///< If so, the user should look at it.
    bool operator==(const Fact&) const = default;
};

using Facts = std::vector<Fact>;

} // namespace boldscope
