#include "app/engine/provenance.hpp"

namespace boldscope {

void Provenance::note(const Fact& fact) {
    if (std::ranges::count(facts, fact) == 0) facts.push_back(fact);
}

Provenance Provenance::asIfNothingWereCached() const {
    Provenance whole = *this;
    if (std::ranges::count(timings, Activity::Cached, &Timing::activity) == 0) return whole;
    whole.timings.clear();
    whole.totalUs = 0;
    for (const auto& origin : origins) {
        const Timing& step = origin->timings.front();
        for (Timing timing : origin->timings) {
            timing.startUs += whole.totalUs - step.startUs;
            whole.timings.push_back(timing);
        }
        whole.totalUs += step.durationUs;
    }
    return whole;
}

} // namespace boldscope
