#include "app/report/first_levels.hpp"

#include "app/io/neighbours.hpp"
#include "app/io/output_folder.hpp"
#include "app/report/manifest.hpp"
#include "app/steps/vet_first_levels.hpp"
#include "app/study/bids_name.hpp"
#include "app/workflows/catalogue.hpp"
#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>
#include <set>

namespace boldscope {
namespace {

std::set<Path> fileNamesOf(const std::vector<std::string>& paths) {
    return paths | std::views::transform([](const Path& path) { return path.filename(); }) |
           std::ranges::to<std::set>();
}

std::string subjectOf(const Path& map) { return "sub-" + BidsName(stemOf(map)).value("sub"); }

FirstLevelRecord recordOf(const Path& map) {
    Sources unrecorded; // The group's own analysis reads it again, and records that.
    return {unrecorded, map};
}

/// Judges first levels against the data set as it is now.
class Judge {
public:
    Judge(const Path& dataset, const StudyFilter& filter) : dataset_(dataset), hasSubjects_(isStudyFolder(dataset)) {
        try {
            units_ = findStudyUnits(dataset, filter);
        } catch (const InputError&) {
            units_.clear(); // The group level needs no runs, and without them there are none to compare with.
        }
    }

    const SavedAnalysis& savedBeside(const Path& map) {
        const Path file = map.parent_path() / manifestName;
        if (!saved_.contains(file)) saved_.emplace(file, readManifest(file));
        return saved_.at(file);
    }

    bool wasRemoved(const Path& map) {
        return hasSubjects_ && (!isListed(dataset_ / subjectOf(map)) ||
                                (isListed(map.parent_path() / manifestName) &&
                                 std::ranges::none_of(savedBeside(map).settings.inputs, isListed)));
    }

    /// Returns what is wrong with a map, or nothing.
    std::string faultOf(const Path& map) {
        const Path folder = map.parent_path();
        if (!isListed(folder / manifestName)) return "it was never finished";
        const SavedAnalysis& saved = savedBeside(map);
        const FirstLevelRecord record = recordOf(map);
        if (!record.vouchesForMap()) return map.filename().string() + " is left over from another analysis";
        if (!saved.outdatedMethods.empty()) return "it was made with the methods of version 0.1.0";
        const auto unit =
            std::ranges::find(units_, subjectOf(map) + "_" + folder.filename().string(), &StudyUnit::name);
        if (unit != units_.end() && fileNamesOf(unit->runs) != fileNamesOf(saved.settings.inputs))
            return "runs have been added or removed since";
        if (std::string fault = record.fault(); !fault.empty() || !hasSubjects_) return fault;
        // A link to a file that was dropped, to save space, is no change.
        const auto missing = std::ranges::find_if_not(saved.inputs, isListed, &SavedInput::path);
        if (missing != saved.inputs.end()) return missing->path.string() + " is missing";
        const auto appearances = saved.appearances();
        return appearances.empty() ? "" : appearances[0];
    }

    std::set<std::string> subjectsWithout(const GroupUnit& group) const {
        std::set<std::string> subjects;
        for (const StudyUnit& unit : units_) {
            const BidsName own(unit.name);
            const BidsName wanted(group.name);
            if (!own.contradicts(wanted, "task") && !own.contradicts(wanted, "ses"))
                subjects.insert("sub-" + unit.subject);
        }
        for (const std::string& map : group.maps) subjects.erase(subjectOf(map));
        return subjects;
    }

private:
    Path dataset_;
    bool hasSubjects_;
    std::vector<StudyUnit> units_;
    std::map<Path, SavedAnalysis> saved_;
};

/// Maps of one name mean the same only if they were made alike.
void requireLikeAnalyses(const std::vector<std::string>& maps, Judge& judge) {
    const auto contrastsOf = [&](const Path& map) {
        return parameterNamed("contrast").read(judge.savedBeside(map).settings);
    };
    const FirstLevelRecord first = recordOf(maps[0]);
    for (const std::string& map : maps) {
        recordOf(map).requireLike(first);
        if (contrastsOf(map) != contrastsOf(maps[0]))
            refuse("{} and {} were made with different --contrast; run the participant level again for all", maps[0],
                   map);
    }
}

} // namespace

std::vector<GroupUnit> soundGroupUnits(const Path& dataset, const Path& derivatives, StudyFilter filter, Facts& facts) {
    std::vector<GroupUnit> groups = findGroupUnits(derivatives, filter.subjects);
    filter.eventsGiven = true;
    Judge judge(dataset, filter);
    std::set<std::string> removed;
    std::set<std::string> faults;
    for (GroupUnit& group : groups) {
        std::erase_if(group.maps, [&](const Path& map) {
            const std::string name = map.parent_path().lexically_relative(derivatives);
            if (judge.wasRemoved(map)) {
                removed.insert(name);
                return true;
            }
            if (const std::string fault = judge.faultOf(map); !fault.empty())
                faults.insert(fmt::format("{}: {}", name, fault));
            return false;
        });
    }
    if (!faults.empty()) {
        refuse("{}. Run the participant level again, delete that folder, or choose the others with --participant-label",
               fmt::join(faults, "; "));
    }
    if (!removed.empty())
        facts.push_back({"Left out", fmt::to_string(fmt::join(removed, ", ")), "no longer in the data set", true});
    std::erase_if(groups, [](const GroupUnit& group) { return group.maps.empty(); });
    if (groups.empty())
        refuse("{}: has none of the runs that {} was made from", dataset.string(), derivatives.string());
    for (const GroupUnit& group : groups) {
        requireLikeAnalyses(group.maps, judge);
        if (const auto absent = judge.subjectsWithout(group); !absent.empty())
            facts.push_back({"No first level", fmt::to_string(fmt::join(absent, ", ")), group.name, true});
    }
    return groups;
}

} // namespace boldscope
