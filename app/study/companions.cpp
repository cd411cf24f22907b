#include "app/study/companions.hpp"

#include "app/io/json.hpp"
#include "app/io/neighbours.hpp"
#include "app/io/nifti.hpp"
#include "app/study/bids_name.hpp"
#include "compute/core/error.hpp"

#include <ranges>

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
            // More entities are more specific, and among equally many, the same spelling wins.
            const auto isOwn = [&](const auto& part) { return std::ranges::contains(own.parts, part); };
            if (applies)
                here.emplace_back(-2 * std::ssize(theirs.parts) - (std::ranges::all_of(theirs.parts, isOwn) ? 1 : 0),
                                  entry.path());
        }
        std::ranges::sort(here);
        for (auto& [rank, path] : here) found.push_back(std::move(path));
    }
    return found;
}

void takeField(Sidecar& sidecar, const std::string& key, const Json& value) try {
    static const std::map<std::string, std::optional<double> Sidecar::*> numbers{
        {"repetitiontime", &Sidecar::repetitionTime},
        {"starttime", &Sidecar::startTime},
        {"delaytime", &Sidecar::delayTime},
        {"acquisitionduration", &Sidecar::acquisitionDuration},
        {"frameacquisitionduration", &Sidecar::frameDuration}};
    const std::string name = lowered(key);
    if (numbers.contains(name)) {
        sidecar.*numbers.at(name) = parseNumber(value.is_string() ? trimmed(value) : value.dump());
        if (!(sidecar.*numbers.at(name))) refuse("{} is {}, which is not a number", key, value.dump());
    }
    if (name == "slicetiming") value.get_to(sidecar.sliceTiming);
    if (name == "volumetiming") value.get_to(sidecar.volumeTiming);
    if (name == "sliceencodingdirection") sidecar.sliceDirection = lowered(value);
    if (name == "slicetimingcorrected") sidecar.sliceTimingCorrected = value;
    if (name == "echotime" && value.is_number()) sidecar.echoTime = value.get<double>();
    if (name == "echonumber" && value.is_number()) sidecar.echoNumber = value.get<double>();
    if (name == "acquisitiontime") sidecar.acquisitionTime = value.dump();
} catch (const Json::exception& error) {
    refuse("{} is not valid in a sidecar: {}", key, error.what());
}

/// Converters may leave names, dates and places in a sidecar, under any key. So only known fields are passed on.
bool isTechnical(const std::string& key) {
    static const auto known = splitList(
        "repetitiontime starttime delaytime delayaftertrigger acquisitionduration frameacquisitionduration "
        "volumetiming "
        "slicetiming sliceencodingdirection slicetimingcorrected echotime echonumber flipangle magneticfieldstrength "
        "manufacturer manufacturersmodelname multibandaccelerationfactor parallelreductionfactorinplane "
        "phaseencodingdirection totalreadouttime effectiveechospacing b0fieldsource skullstripped taskname "
        "numberofvolumesdiscardedbyscanner numberofvolumesdiscardedbyuser",
        " ");
    return std::ranges::contains(known, lowered(key));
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
    Json merged = Json::object();
    for (const Path& file : std::views::reverse(sidecar.files)) {
        const Json fields = readJsonObject(sources, file);
        for (const auto& [key, value] : fields.items()) {
            if (!value.is_null() && value != "n/a") withSubject(file, [&] { takeField(sidecar, key, value); });
            if (isTechnical(key)) merged[key] = value;
        }
    }
    sidecar.json = merged.dump(1);
    return sidecar;
}

bool Sidecar::isOtherEchoOf(const Sidecar& other) const {
    return echoTime && other.echoTime && echoTime != other.echoTime &&
           (acquisitionTime.empty() ? echoNumber && other.echoNumber && echoNumber != other.echoNumber
                                    : acquisitionTime == other.acquisitionTime);
}

} // namespace boldscope
