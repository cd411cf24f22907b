#include "app/study/bids_name.hpp"

#include "app/io/text.hpp"

#include <algorithm>
#include <array>

namespace boldscope {
namespace {

using Part = std::pair<std::string, std::string>;

bool isSameLabel(const std::string& one, const std::string& other) {
    return !naturallyBefore(lowered(one), lowered(other)) && !naturallyBefore(lowered(other), lowered(one));
}

bool isEcho(const Part& part) {
    const auto& [key, label] = part;
    return key == "echo" || (label.empty() && key.size() == 2 && key[0] == 'e' && key[1] >= '1' && key[1] <= '9');
}

} // namespace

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

std::string BidsName::echo() const {
    const auto found = std::ranges::find_if(parts, isEcho);
    return found == parts.end() ? "" : found->first + found->second;
}

BidsName BidsName::withoutEcho() const {
    BidsName rest = *this;
    std::erase_if(rest.parts, isEcho);
    return rest;
}

bool BidsName::isMagnitude() const {
    const bool isMarked = parts.size() > 1 && parts.back().second.empty() &&
                          std::ranges::contains(std::array{"ph", "phase", "real", "imaginary"}, parts.back().first);
    return !isMarked && !std::ranges::contains(std::array{"phase", "real", "imag"}, lowered(value("part")));
}

BidsName BidsName::sharedWith(const BidsName& other) const {
    BidsName shared = *this;
    std::erase_if(shared.parts, [&](const Part& own) {
        return std::ranges::none_of(other.parts, [&](const Part& theirs) {
            return lowered(own.first) == lowered(theirs.first) && isSameLabel(own.second, theirs.second);
        });
    });
    return shared;
}

std::string BidsName::text() const {
    std::string joined;
    for (const auto& [key, label] : parts)
        joined.append(joined.empty() ? "" : "_").append(key).append(label.empty() ? "" : "-").append(label);
    return joined;
}

bool BidsName::contradicts(const BidsName& other, const std::string& key) const {
    return !value(key).empty() && !other.value(key).empty() && !isSameLabel(value(key), other.value(key));
}

} // namespace boldscope
