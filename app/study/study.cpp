#include "app/study/study.hpp"

#include "app/io/json.hpp"
#include "app/io/neighbours.hpp"
#include "app/io/nifti.hpp"
#include "app/study/bids_name.hpp"
#include "app/study/companions.hpp"
#include "compute/core/error.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <set>

namespace boldscope {
namespace {

/// A file that is a link to nothing fails when it is read. A folder would go missing without a word.
void requireFetched(const std::filesystem::directory_entry& entry) {
    if (entry.is_symlink() && !entry.exists() && !entry.path().has_extension())
        refuse("{}: is a link to a folder that is not there; fetch it, or remove the link", entry.path().string());
}

std::vector<Path> subjectFolders(const Path& dataset, const std::vector<std::string>& wanted) {
    std::vector<Path> folders;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(dataset, unreadable)) {
        if (!entry.path().filename().string().starts_with("sub-")) continue;
        requireFetched(entry);
        if (entry.is_directory()) folders.push_back(entry);
    }
    if (!wanted.empty()) folders.clear();
    for (const std::string& label : wanted) {
        folders.push_back(dataset / (label.starts_with("sub-") ? label : "sub-" + label));
        if (!std::filesystem::is_directory(folders.back()))
            refuse("{}: there is no such subject", folders.back().string());
    }
    std::ranges::sort(folders, naturallyBefore);
    return folders;
}

/// The images under a folder whose names end so, before their extension.
std::vector<Path> imagesEnding(const Path& folder, const std::string& ending) {
    std::vector<Path> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(
             folder, std::filesystem::directory_options::follow_directory_symlink)) {
        requireFetched(entry);
        if (isImagePath(entry) && stemOf(entry).ends_with(ending) && !entry.path().filename().string().starts_with('.'))
            found.push_back(entry);
    }
    std::ranges::sort(found, naturallyBefore);
    return found;
}

/// A run's events where it lies, or at its place in the raw data set that holds the derivatives.
std::optional<Path> eventsOf(const Path& run, const Path& dataset, const std::vector<Path>& rawFolders) {
    for (const Path& source : rawFolders) {
        Sources unrecorded; // What is found here is named in the settings, and is recorded when it is read.
        const auto found = inheritedFiles(unrecorded, source / run.lexically_relative(dataset), "events.tsv");
        if (!found.empty()) return found[0];
    }
    return std::nullopt;
}

bool isWanted(const BidsName& name, bool inMniSpace) {
    if (!name.isMagnitude() || (!name.value("desc").empty() && name.value("desc") != "preproc")) return false;
    return name.value("desc").empty() || name.value("space").starts_with("MNI") == inMniSpace;
}

} // namespace

std::vector<Path> rawFoldersOf(const Path& dataset, const Path& given) {
    const Path root = std::filesystem::canonical(dataset);
    std::vector<Path> folders{root};
    if (!given.empty()) folders.push_back(absoluteOf(given));
    if (const Path description = root / "dataset_description.json"; std::filesystem::exists(description)) {
        Sources unrecorded;
        for (const Json& link : readJsonObject(unrecorded, description).value("DatasetLinks", Json())) {
            std::string place = link.is_string() ? link.get<std::string>() : "";
            if (place.starts_with("file://")) place.erase(0, std::string_view("file://").size());
            boost::replace_all(place, "%20", " ");
            if (!place.empty() && !place.contains(':')) folders.push_back((root / place).lexically_normal());
        }
    }
    std::vector<Path> studies{root};
    for (Path folder : {root, absoluteOf(dataset)}) {
        while (folder.has_relative_path() && folder.filename() != "derivatives") folder = folder.parent_path();
        if (folder.has_relative_path()) studies.push_back(folder.parent_path());
    }
    for (const Path& study : studies) {
        for (const char* inside : {"", "sourcedata/raw", "sourcedata/rawdata", "sourcedata", "rawdata", "rawbids"})
            folders.push_back(study / inside);
    }
    std::erase_if(folders, [](const Path& folder) { return !std::filesystem::is_directory(folder); });
    return folders;
}

bool isStudyFolder(const Path& folder) { return !subjectFolders(folder, {}).empty(); }

std::vector<StudyUnit> findStudyUnits(const Path& dataset, const StudyFilter& filter) {
    const auto& [inMniSpace, subjects, eventsGiven, raw] = filter;
    const auto rawFolders = rawFoldersOf(dataset, raw);
    std::vector<StudyUnit> units;
    std::set<std::string> tasksWithEvents;
    for (const Path& folder : subjectFolders(dataset, subjects)) {
        const auto anatomies = imagesEnding(folder, "_T1w");
        for (const Path& run : imagesEnding(folder, "_bold")) {
            const BidsName name(stemOf(run));
            const auto events = eventsOf(run, dataset, rawFolders);
            if (!isWanted(name, inMniSpace)) continue;
            if (events || eventsGiven) tasksWithEvents.insert(name.value("task"));
            const std::string shared = name.without({"run", "dir", "bold", "desc"}).text();
            auto unit = std::ranges::find(units, shared, &StudyUnit::name);
            if (unit == units.end())
                unit = units.insert(
                    unit, {.subject = name.value("sub"), .name = shared, .preprocessed = !name.value("desc").empty()});
            unit->runs.push_back(run);
            // A run that lacks what the others have must fail by name, and not go missing.
            unit->events.push_back(events.value_or(
                run.parent_path() / (name.without({"space", "res", "desc", "bold"}).text() + "_events.tsv")));
            for (const char* ending : {"_desc-brain_mask.nii.gz", "_desc-brain_mask.nii"}) {
                const Path mask = run.parent_path() / (name.without({"desc", "bold"}).text() + ending);
                if (unit->preprocessed && isListed(mask)) unit->masks.push_back(mask);
            }
            const auto sameSession = std::ranges::find(
                anatomies, name.value("ses"), [](const Path& t1) { return BidsName(stemOf(t1)).value("ses"); });
            if (!unit->preprocessed && !anatomies.empty())
                unit->anat = sameSession == anatomies.end() ? anatomies[0] : *sameSession;
        }
    }
    std::erase_if(units,
                  [&](const StudyUnit& unit) { return !tasksWithEvents.contains(BidsName(unit.name).value("task")); });
    for (const std::string& label : subjects) {
        if (std::ranges::count(units, label.starts_with("sub-") ? label.substr(4) : label, &StudyUnit::subject) == 0)
            refuse("subject {} has no bold run with events", label);
    }
    if (units.empty())
        refuse("{}: has no subject with a bold run and events, raw or in the space '{}'; if the events are in another "
               "data set, give it with --raw",
               dataset.string(), inMniSpace ? "mni" : "native");
    return units;
}

std::vector<GroupUnit> findGroupUnits(const Path& derivatives, const std::vector<std::string>& subjects) {
    std::map<std::string, std::vector<std::string>> groups;
    Sources unrecorded;
    for (const Path& folder : subjectFolders(derivatives, subjects)) {
        for (const Path& map : imagesEnding(folder, "_stat-effect_statmap")) {
            const BidsName name(stemOf(map));
            if (!name.value("space").starts_with("MNI") &&
                readHeader(unrecorded, map).geometry.space.code != WorldCode::Template)
                refuse("{}: is not in a standard space; run the participant level with --space mni", map.string());
            groups[name.without({"sub", "run", "stat", "statmap"}).text()].push_back(map);
        }
    }
    std::vector<GroupUnit> units;
    for (const auto& [name, maps] : groups) {
        const auto bare = [](const std::string& text) { return BidsName(text).without({"space", "res"}).text(); };
        const auto twin = std::ranges::find(units, bare(name), [&](const GroupUnit& unit) { return bare(unit.name); });
        if (twin != units.end() && twin->maps.size() != maps.size())
            refuse("{} and {} are not in one standard space", twin->maps[0], maps[0]);
        units.push_back({name, maps});
    }
    if (units.empty()) refuse("{}: has no effect maps; run the participant level first", derivatives.string());
    return units;
}

} // namespace boldscope
