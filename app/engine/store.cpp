#include "app/engine/store.hpp"

#include <unordered_set>

namespace boldscope {
namespace {

/// Searching the store takes time in proportion to its length, which small values must not drive up without limit.
constexpr int mostSpareValues = 256;
constexpr Index mostSpareBytes = Index{1} << 30;

} // namespace

Budget Budget::forThisMachine() {
    return {.hostBytes = std::min(mostSpareBytes, availableBytes() / 8), .deviceBytes = mostSpareBytes};
}

void Store::adopt(Store& other) {
    other.dropSpare({});
    entries_.splice(entries_.end(), other.entries_);
}

std::optional<Store::Item> Store::find(const Key& key, const Backend* backend) {
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
        const auto origin = entry->origin.lock();
        if (!origin || (origin->backend && origin->backend.get() != backend) || !(origin->key == key)) continue;
        if (origin->sources->firstChange()) {
            entries_.erase(entry);
            return std::nullopt;
        }
        entries_.splice(entries_.begin(), entries_, entry);
        return Item{origin, entry->item.value};
    }
    return std::nullopt;
}

void Store::keep(const Item& item, Footprint footprint) {
    entries_.remove_if([&](const Entry& entry) { return entry.origin.lock() == item.origin; });
    entries_.push_front({.origin = item.origin, .item = item, .footprint = std::move(footprint)});
}

bool Store::surrender(const Origin& origin) {
    const auto entry = std::ranges::find(entries_, &origin, [](const Entry& one) { return one.item.origin.get(); });
    if (entry == entries_.end() || entry->item.value.use_count() > 2) return false;
    const auto& allocations = entry->footprint.allocations;
    for (const auto& allocation : allocations) {
        const auto ownBuffers =
            std::ranges::count_if(allocations, [&](const auto& other) { return other.lock() == allocation.lock(); });
        if (allocation.use_count() > ownBuffers) return false;
    }
    *entry = {.origin = entry->origin};
    return true;
}

void Store::dropSpare(Budget budget) {
    // A value may hold another, which becomes spare only once the first has gone.
    while (dropSpareOnce(budget)) {
    }
    entries_.remove_if([](const Entry& entry) { return entry.origin.expired(); });
}

bool Store::dropSpareOnce(Budget budget) {
    // Memory that a value in use lies in costs nothing more, and nor does memory that was already counted.
    std::unordered_set<const Memory*> counted;
    for (const Entry& entry : entries_) {
        if (entry.isSpare()) continue;
        for (const auto& allocation : entry.footprint.allocations) counted.insert(allocation.lock().get());
    }
    int places = budget.hostBytes > 0 ? mostSpareValues : 0;
    bool dropped = false;
    for (Entry& entry : entries_) {
        if (!entry.isSpare()) continue;
        Budget rest{budget.hostBytes - entry.footprint.ownBytes, budget.deviceBytes};
        std::unordered_set<const Memory*> added;
        for (const auto& allocation : entry.footprint.allocations) {
            const auto memory = allocation.lock();
            if (!memory || counted.contains(memory.get()) || !added.insert(memory.get()).second) continue;
            (memory->onHost() ? rest.hostBytes : rest.deviceBytes) -= memory->bytes();
        }
        if (places > 0 && rest.hostBytes >= 0 && rest.deviceBytes >= 0) {
            --places;
            budget = rest;
            counted.merge(added);
        } else {
            entry = {.origin = entry.origin};
            dropped = true;
        }
    }
    return dropped;
}

} // namespace boldscope
