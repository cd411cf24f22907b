#pragma once

#include <string>
#include <vector>

namespace boldscope {

/// A value that the analysis used, and where it came from.
struct Fact {
    std::string name;
    std::string value;
    std::string source;
    bool warning = false;
};

using Facts = std::vector<Fact>;

} // namespace boldscope
