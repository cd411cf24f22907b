#include "app/io/bids.hpp"

#include "app/io/nifti.hpp"
#include "compute/core/error.hpp"

#include <nlohmann/json.hpp>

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

Path confoundsBeside(const Path& image) {
    for (const char* ending : {"desc-confounds_timeseries.tsv", "desc-confounds_regressors.tsv"}) {
        if (const auto found = inheritedFiles(image, ending); !found.empty()) return found[0];
    }
    return {};
}

std::vector<Path> inheritedFiles(const Path& image, const std::string& ending) {
    const BidsName own(stemOf(image));
    // Only a run that lies in a data set inherits, and only from within it: func, session, subject, root.
    std::vector<Path> folders{std::filesystem::absolute(image).lexically_normal().parent_path()};
    if (folders[0].filename() == "func") folders.push_back(folders[0].parent_path());
    for (const char* level : {"ses-", "sub-"}) {
        if (folders.back().filename().string().starts_with(level)) folders.push_back(folders.back().parent_path());
    }
    std::vector<Path> found;
    for (const Path& folder : folders) {
        std::vector<std::pair<Index, Path>> here;
        std::error_code unreadable;
        for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
            const std::string name = entry.path().filename();
            if (!lowered("_" + name).ends_with("_" + ending)) continue;
            const BidsName theirs(name.substr(0, name.size() - ending.size()));
            // A bare events.tsv beside a file that is not named by BIDS may belong to any other.
            const bool applies =
                theirs.parts.empty() ? !own.value("sub").empty() : theirs.sharedWith(own).parts == theirs.parts;
            if (applies) here.emplace_back(-std::ssize(theirs.parts), entry.path());
        }
        std::ranges::sort(here);
        for (auto& [rank, path] : here) found.push_back(std::move(path));
    }
    return found;
}

Sidecar readSidecar(const Path& image) {
    Sidecar sidecar{inheritedFiles(image, "bold.json")};
    const Path own = std::filesystem::absolute(image).lexically_normal().parent_path() / (stemOf(image) + ".json");
    if (std::filesystem::exists(own) && std::ranges::count(sidecar.files, own) == 0)
        sidecar.files.insert(sidecar.files.begin(), own);
    auto merged = nlohmann::json::object();
    for (auto file = sidecar.files.rbegin(); file != sidecar.files.rend(); ++file) {
        try {
            merged.update(nlohmann::json::parse(about(*file, [&] { return readText(*file); })));
            for (const auto& [key, value] : merged.items()) {
                const std::string name = lowered(key);
                if (value.is_null() || value == "n/a") continue;
                const auto number = [&, &value = value, &key = key] {
                    const auto parsed = parseNumber(value.is_string() ? trimmed(value) : value.dump());
                    if (!parsed) refuse("{}: {} is {}, which is not a number", file->string(), key, value.dump());
                    return parsed;
                };
                if (name == "repetitiontime") sidecar.repetitionTime = number();
                if (name == "starttime") sidecar.startTime = number();
                if (name == "slicetiming") value.get_to(sidecar.sliceTiming);
                if (name == "sliceencodingdirection") sidecar.sliceDirection = lowered(value);
                if (name == "slicetimingcorrected") sidecar.sliceTimingCorrected = value;
            }
        } catch (const nlohmann::json::exception& error) {
            refuse("{}: is not a valid sidecar: {}", file->string(), error.what());
        }
    }
    sidecar.json = merged.dump(1);
    return sidecar;
}

} // namespace boldscope
