#include "app/engine/step.hpp"

#include "compute/core/error.hpp"

#include <utility>

namespace boldscope {

StepContext::StepContext(const char* label, std::shared_ptr<Backend> backend, const Monitor& monitor, Stopwatch began)
    : label_(label), backend_(std::move(backend)), monitor_(monitor), began_(began) {}

StepContext::~StepContext() {
    if (usesBackend_) backend_->begin({});
}

Backend& StepContext::backend() {
    assert(backend_ && "a workflow chooses the back end before its first step that needs one");
    if (!std::exchange(usesBackend_, true)) {
        backend_->begin({.stop = monitor_.stop,
                         .progress = [this](double fraction) { progress(fraction); },
                         .step = label_,
                         .timed = true,
                         .began = began_,
                         .samples = monitor_.samples});
    }
    return *backend_;
}

void StepContext::progress(double fraction) {
    const std::scoped_lock lock(reporting_);
    if (monitor_.progress) monitor_.progress(label_, fraction);
    if (monitor_.stop.stop_requested()) throw Cancelled();
}

void StepContext::publish(const std::any& interim) const {
    if (monitor_.interim) monitor_.interim(interim);
}

void StepContext::timeReading(const char* name, const Stopwatch& watch, Index bytes) {
    timings_.push_back({.step = label_,
                        .name = name,
                        .activity = Activity::File,
                        .startUs = watch.startedAfter(began_),
                        .durationUs = watch.microseconds(),
                        .bytes = bytes});
}

Origin StepContext::finish(Key key) {
    if (const auto changed = sources_->firstChange()) refuse("{}: changed while it was read", changed->string());
    if (usesBackend_) {
        backend_->finish();
        std::ranges::move(backend_->timings(), std::back_inserter(timings_));
    }
    timings_.insert(timings_.begin(), {.step = label_,
                                       .name = label_,
                                       .activity = Activity::Step,
                                       .startUs = watch_.startedAfter(began_),
                                       .durationUs = watch_.microseconds()});
    return {.key = std::move(key),
            .sources = sources_,
            .backend = usesBackend_ ? backend_ : nullptr,
            .facts = std::move(facts_),
            .timings = std::move(timings_)};
}

} // namespace boldscope
