#include "app/study/companions.hpp"

#include "app/io/neighbours.hpp"
#include "app/io/nifti.hpp"
#include "app/study/bids_name.hpp"
#include "compute/core/error.hpp"

#include <nlohmann/json.hpp>

namespace boldscope {
namespace {

std::vector<Path> filesThatApply(const BidsName& own, const std::string& ending, const std::vector<Path>& folders) {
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

} // namespace

std::vector<Path> inheritedFiles(Sources& sources, const Path& image, const std::string& ending) {
    // Only a run that lies in a data set inherits, and only from within it: func, session, subject, root.
    std::vector<Path> folders{absoluteOf(image).parent_path()};
    if (folders[0].filename() == "func") folders.push_back(folders[0].parent_path());
    for (const char* level : {"ses-", "sub-"}) {
        if (folders.back().filename().string().starts_with(level)) folders.push_back(folders.back().parent_path());
    }
    const auto find = [own = BidsName(stemOf(image)), ending, folders] { return filesThatApply(own, ending, folders); };
    return sources.search({.kind = inheritanceSearch, .from = image, .text = ending, .find = find, .folders = folders});
}

Path confoundsBeside(Sources& sources, const Path& image) {
    for (const char* ending : confoundsEndings) {
        if (const auto found = inheritedFiles(sources, image, ending); !found.empty()) return found[0];
    }
    return {};
}

Sidecar readSidecar(Sources& sources, const Path& image) {
    Sidecar sidecar{inheritedFiles(sources, image, "bold.json")};
    const auto own = findBeside(sources, absoluteOf(image), stemOf(image) + ".json");
    if (own && std::ranges::count(sidecar.files, *own) == 0) sidecar.files.insert(sidecar.files.begin(), *own);
    auto merged = nlohmann::json::object();
    for (auto file = sidecar.files.rbegin(); file != sidecar.files.rend(); ++file) {
        try {
            merged.update(nlohmann::json::parse(withSubject(*file, [&] { return readText(sources, *file); })));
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
