#include "app/study/bids_name.hpp"

#include "app/io/text.hpp"

#include <algorithm>

namespace boldscope {

BidsName::BidsName(const std::string& stem) {
    for (const std::string& part : splitList(stem, "_")) {
        const std::size_t dash = part.find('-');
        if (dash == std::string::npos || dash + 1 == part.size()) parts.emplace_back(part, "");
        else parts.emplace_back(part.substr(0, dash), part.substr(dash + 1));
    }
}

std::string BidsName::value(const std::string& key) const {
    const auto found = std::ranges::find(parts, key, [](const auto& part) { return part.first; });
    return found == parts.end() ? "" : found->second;
}

BidsName BidsName::without(std::initializer_list<const char*> keys) const {
    BidsName rest = *this;
    std::erase_if(rest.parts, [&](const auto& part) { return std::ranges::count(keys, part.first) > 0; });
    return rest;
}

BidsName BidsName::sharedWith(const BidsName& other) const {
    BidsName shared = *this;
    std::erase_if(shared.parts, [&](const auto& part) { return std::ranges::count(other.parts, part) == 0; });
    return shared;
}

std::string BidsName::text() const {
    std::string joined;
    for (const auto& [key, label] : parts)
        joined.append(joined.empty() ? "" : "_").append(key).append(label.empty() ? "" : "-").append(label);
    return joined;
}

bool BidsName::contradicts(const BidsName& other, const std::string& key) const {
    const std::string ours = lowered(value(key));
    const std::string theirs = lowered(other.value(key));
    return !ours.empty() && !theirs.empty() && (naturallyBefore(ours, theirs) || naturallyBefore(theirs, ours));
}

} // namespace boldscope
