#pragma once

#include "app/analysis/parameters.hpp"

#include <any>
#include <filesystem>

namespace boldscope {

/// A stage's result. Its number stands for it in the keys of later stages.
template <class T> struct Made {
    std::shared_ptr<const T> value;
    std::uint64_t number = 0;

    const T& operator*() const { return *value; }
    const T* operator->() const { return value.get(); }
};

/// Remembers the last result of each stage, with the key that it was made from. Keys are compared by value.
class StageCache {
public:
    template <class T, class Key> std::optional<Made<T>> find(Stage stage, const std::string& part, const Key& key) {
        const auto found = entries_.find({stage, part});
        if (found == entries_.end()) return std::nullopt;
        if (const Key* known = std::any_cast<Key>(&found->second.key); known == nullptr || !(*known == key)) {
            entries_.erase(found); // before the new one is made, so that both never need memory at once
            return std::nullopt;
        }
        return Made<T>{std::static_pointer_cast<const T>(found->second.value), found->second.number};
    }

    template <class T, class Key> Made<T> keep(Stage stage, const std::string& part, Key key, T value) {
        Made<T> made{std::make_shared<const T>(std::move(value)), ++count_};
        entries_[{stage, part}] = {std::move(key), made.value, made.number};
        return made;
    }

    /// Forgets every stage from `first` on.
    void dropFrom(Stage first) {
        std::erase_if(entries_, [=](const auto& entry) { return entry.first.first >= first; });
    }

private:
    struct Entry {
        std::any key;
        std::shared_ptr<const void> value;
        std::uint64_t number = 0;
    };
    std::map<std::pair<Stage, std::string>, Entry> entries_;
    std::uint64_t count_ = 0;
};

/// The values of the parameters that first act at a stage. A file counts with its size and time, so editing it shows.
std::vector<std::string> keyOf(Stage stage, const Settings& settings);

} // namespace boldscope
