#pragma once

#include "app/engine/footprint.hpp"
#include "app/engine/node.hpp"

#include <list>

namespace boldscope {

/// How much memory a store may fill with spare values, which are those that nothing else holds.
struct Budget {
    Index hostBytes = 0;
    Index deviceBytes = 0;

    /// Returns a budget that leaves most of this machine's memory to the work itself.
    static Budget forThisMachine();
};

/// Owns the values that steps have made, and finds them again by their keys.
///
/// A value stays for as long as anything else holds it. After that it is spare, and stays until the budget is needed
/// for values that were used more recently. So going back to an earlier setting usually costs nothing.
class Store {
public:
    /// A value with its origin. The value is null if it has been dropped.
    struct Item {
        Shared<Origin> origin;
        Shared<void> value;
    };

    explicit Store(Budget budget) : budget_(budget) {}

    /// Returns what was made from this key, if its files are as they were, and it used `backend` or none.
    std::optional<Item> find(const Key& key, const Backend* backend);
    /// Takes a new value in.
    void keep(const Item& item, Footprint footprint);
    /// Lets go of a value, and returns true, if the caller's is the only other hold on it and on its buffers. Only then
    /// may the caller overwrite it.
    bool surrender(const Origin& origin);

    /// Drops the spare values that were used longest ago, until the rest fit the budget.
    void makeRoom() { dropSpare(budget_); }
    /// Drops spare values until the rest fit a stricter budget.
    void dropSpare(Budget budget);
    /// Takes over the values of another store that are still held.
    void adopt(Store& other);
    /// Forgets everything.
    void clear() { entries_.clear(); }

private:
    struct Entry {
        std::weak_ptr<const Origin> origin; ///< It outlives the value for as long as the keys of later steps hold it.
        Item item;
        Footprint footprint;

        bool isSpare() const { return item.value.use_count() == 1; }
    };
    /// Returns whether it dropped anything.
    bool dropSpareOnce(Budget budget);

    Budget budget_;
    std::list<Entry> entries_; ///< The one that was used last comes first.
};

} // namespace boldscope
