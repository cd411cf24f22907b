#pragma once

#include <string>
#include <vector>

namespace boldscope {

/// A name such as sub-01_task-faces_bold, taken apart into the pairs of key and label that BIDS calls entities.
struct BidsName {
    std::vector<std::pair<std::string, std::string>> parts; ///< A part that is no entity has an empty label.

    /// Takes a name apart that has no extension.
    explicit BidsName(const std::string& stem);
    /// Returns the label of an entity, or an empty string if the name does not have it.
    std::string value(const std::string& key) const;
    /// Returns the name less some of its parts.
    BidsName without(std::initializer_list<const char*> keys) const;
    /// Returns the number of the echo, as BIDS or dcm2niix writes it, or an empty string.
    std::string echo() const;
    /// Returns the name less that number.
    BidsName withoutEcho() const;
    /// Says whether nothing in the name marks a phase, real or imaginary image.
    bool isMagnitude() const;
    /// Returns the parts that both names have. Leading zeros and case make no difference.
    BidsName sharedWith(const BidsName& other) const;
    /// Puts the name together again.
    std::string text() const;
    /// Says whether both have the entity, with labels that differ by more than leading zeros and case.
    bool contradicts(const BidsName& other, const std::string& key) const;
};

} // namespace boldscope
