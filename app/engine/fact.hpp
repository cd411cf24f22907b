#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace boldscope {

/// How much a warning matters: it is worth knowing, it may weaken the map, or it may make the map wrong.
enum class Urgency { Note, Look, Grave };

/// A value that an analysis used, and where it came from. Users see these, so that nothing is inferred in silence.
struct Fact {
    std::string name;
    std::string value;
    std::string source;
    bool warning = false; ///< If so, the user should look at it, and it is on the list of checks.
    /// A warning leads to the parameter of this name, or after a "#" to a picture. Without either it leads to the data.
    std::string link;
    Urgency urgency = Urgency::Look;
    bool operator==(const Fact&) const = default;
};

using Facts = std::vector<Fact>;

/// Returns the warnings, the worst first.
inline Facts checksIn(Facts facts) {
    std::erase_if(facts, [](const Fact& fact) { return !fact.warning; });
    std::ranges::stable_sort(facts, std::greater<>(), &Fact::urgency);
    return facts;
}

} // namespace boldscope
