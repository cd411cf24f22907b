#include "app/engine/executor.hpp"

#include "compute/core/error.hpp"

namespace boldscope {
namespace {

/// Ends a rehearsal at the first thing that it would have to compute.
struct RehearsalEnd {
    bool isRunningStep;
};

} // namespace

Provenance Executor::run(const Plan& plan, const Monitor& monitor) {
    monitor_ = monitor;
    began_ = {};
    for (bool droppedSpare = false;;) {
        try {
            attempt(plan);
            break;
        } catch (const HostMemoryError&) {
            if (std::exchange(droppedSpare, true) || !dropSpareValues()) throw;
        } catch (const DeviceMemoryError& error) {
            if (!std::exchange(droppedSpare, true) && dropSpareValues()) continue;
            if (backendIsFixed_ || !chosen_.backend || chosen_.backend->onHost()) throw;
            chosen_.backend = makeCpuBackend(chosenFor_.first.threads.value_or(0));
            chosen_.fact = {backendFactName, chosen_.backend->description(), error.what(), true};
        } catch (const DeviceError&) {
            store_->clear(); // Nothing that a failed GPU has made may reach a map.
            throw;
        }
    }
    earlierValues_.clear();
    store_->makeRoom();
    if (chosen_.backend) {
        record_.backend = chosen_.backend->description();
        record_.backendKind = chosen_.backend->kind();
        record_.backendReason = chosen_.fact.source;
        record_.launches = chosen_.backend->launches();
    }
    record_.totalUs = began_.microseconds();
    return record_;
}

void Executor::attempt(const Plan& plan) {
    earlierValues_ = std::exchange(record_, {}).values;
    plan(*this);
}

void Executor::forgetValues() {
    record_ = {};
    earlierValues_.clear();
    store_->dropSpare({});
}

void Executor::succeed(Executor& earlier) {
    earlier.forgetValues();
    store_->adopt(*earlier.store_);
    chosen_ = earlier.chosen_;
}

bool Executor::dropSpareValues() {
    if (!keepsValues_) return false;
    earlierValues_.clear();
    store_->dropSpare({});
    return true;
}

Store::Item Executor::obtain(const char* label, Key key, const Compute& compute) {
    Store::Item item = store_->find(key, chosen_.backend.get()).value_or(Store::Item());
    if (rehearses_) {
        if (!item.value) throw RehearsalEnd{.isRunningStep = key == *running_};
        return item;
    }
    const bool usedBefore = std::ranges::count(record_.origins, item.origin) > 0;
    if (!item.value) {
        item = computeAnew(label, std::move(key), compute, item.origin);
    } else if (!usedBefore) {
        record_.timings.push_back(
            {.step = label, .name = label, .activity = Activity::Cached, .startUs = began_.microseconds()});
    }
    if (usedBefore) return item;
    record_.origins.push_back(item.origin);
    record_.sources->include(item.origin->sources);
    for (const Fact& fact : item.origin->facts) record_.note(fact);
    if (keepsValues_) record_.values.push_back(item.value);
    return item;
}

Store::Item Executor::computeAnew(const char* label, Key key, const Compute& compute, const Shared<Origin>& known) {
    store_->makeRoom();
    StepContext context(label, chosen_.backend, monitor_, began_);
    running_ = &key;
    try {
        context.progress(0);
        auto [value, footprint] = compute(context);
        auto origin = std::make_shared<const Origin>(context.finish(std::move(key)));
        record_.timings.insert(record_.timings.end(), origin->timings.begin(), origin->timings.end());
        // A value that is made again from the same key and files is the same value, so what was made from it stays
        // good.
        if (known && !known->sources->firstChange()) origin = known;
        Store::Item item{.origin = origin, .value = std::move(value)};
        store_->keep(item, std::move(footprint));
        return item;
    } catch (const std::exception&) {
        record_.sources->include(context.sources_); // One of these files may be at fault, and may be mended.
        throw;
    }
}

bool Executor::wouldWaitForRunningStep(const Plan& plan) const {
    Executor rehearsal(*this);
    rehearsal.rehearses_ = true;
    try {
        plan(rehearsal);
    } catch (const RehearsalEnd& end) {
        return end.isRunningStep;
    } catch (const InputError&) {
        return false; // The plan will fail before it gets that far.
    }
    return false;
}

void Executor::useBackend(const BackendRequest& request, const NodeKey& data) {
    if (!backendIsFixed_ && (!chosen_.backend || chosenFor_ != std::pair(request, data))) {
        if (rehearses_) throw RehearsalEnd{.isRunningStep = false};
        ChosenBackend fresh = chooseBackend(request);
        // Results count for the back end that made them, so one that would be made alike is kept.
        if (chosen_.backend && chosen_.fact.value == fresh.fact.value) fresh.backend = chosen_.backend;
        chosen_ = std::move(fresh);
        chosenFor_ = {request, data};
    }
    note(chosen_.fact);
}

void Executor::fixBackend(const std::shared_ptr<Backend>& backend) {
    backendIsFixed_ = true;
    chosen_ = {backend, {backendFactName, backend->description(), "chosen"}};
}

} // namespace boldscope
