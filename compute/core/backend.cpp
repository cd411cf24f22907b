#include "compute/core/backend.hpp"

#include "compute/core/error.hpp"

namespace boldscope {

void Backend::begin(RunContext context) {
    context_ = std::move(context);
    entries_.clear();
}

void Backend::reportProgress(double fraction) const {
    throwIfStopped();
    if (context_.progress) context_.progress(fraction);
}

void Backend::throwIfStopped() const {
    if (context_.stop.stop_requested()) throw Cancelled();
}

void Backend::measure(const char* name, Activity activity, Index bytes, const std::function<void()>& work) {
    throwIfStopped();
    if (!context_.timed) {
        work();
        return;
    }
    Entry entry{{context_.step, name, activity, context_.began.microseconds(), 0, bytes}, stamp(), {}};
    work();
    entry.end = stamp();
    entries_.push_back(std::move(entry));
}

std::vector<Timing> Backend::timings() {
    std::vector<Timing> all;
    double busyUntilUs = 0;
    for (Entry& entry : entries_) {
        // Queued work starts when it was asked for, or when the work before it ends.
        entry.timing.startUs = std::max(entry.timing.startUs, busyUntilUs);
        entry.timing.durationUs = entry.end->microsecondsSince(*entry.start);
        busyUntilUs = entry.timing.startUs + entry.timing.durationUs;
        all.push_back(entry.timing);
    }
    return all;
}

} // namespace boldscope
