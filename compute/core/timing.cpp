#include "compute/core/timing.hpp"

#include <algorithm>
#include <array>

namespace boldscope {

std::vector<Timing> totalsOf(const std::vector<Timing>& timings) {
    std::vector<Timing> totals;
    for (const Timing& timing : timings) {
        const auto total = std::ranges::find_if(totals, [&](const Timing& other) {
            return other.step == timing.step && other.name == timing.name && other.activity == timing.activity;
        });
        if (total == totals.end()) {
            totals.push_back(timing);
            continue;
        }
        total->durationUs += timing.durationUs;
        total->bytes += timing.bytes;
        total->calls += timing.calls;
    }
    return totals;
}

const char* nameOf(Activity activity) {
    constexpr std::array names{"kernel", "transfer", "file", "stage", "cached"};
    return names.at(static_cast<std::size_t>(activity));
}

} // namespace boldscope
