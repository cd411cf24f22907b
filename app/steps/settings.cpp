#include "app/steps/settings.hpp"

#include <algorithm>

namespace boldscope {

bool Settings::operator==(const Settings& other) const {
    const auto agrees = [&](const auto& slot) { return slot.second.agree(*this, other); };
    return command == other.command && inputs == other.inputs && savedFromGpu == other.savedFromGpu &&
           std::ranges::all_of(slots_, agrees) && std::ranges::all_of(other.slots_, agrees);
}

} // namespace boldscope
