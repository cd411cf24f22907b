#include "app/steps/vet_first_levels.hpp"

#include "app/io/neighbours.hpp"
#include "app/io/output_folder.hpp"
#include "app/io/saved_inputs.hpp"
#include "compute/core/error.hpp"

namespace boldscope {

FirstLevelRecord::FirstLevelRecord(Sources& sources, Path map) : map_(std::move(map)) {
    const auto file = findBeside(sources, map_, manifestName);
    if (!file) return;
    manifest_ = readJsonObject(sources, *file);
    hasFailed_ = findBeside(sources, map_, failureName).has_value();
    const Json outputs = manifest_.value("outputs", Json());
    vouches_ = manifest_.value("kind", Json()) == "analyze" && manifest_.value("settings", Json()).is_object() &&
               std::find(outputs.begin(), outputs.end(), map_.filename().string()) != outputs.end();
}

std::string FirstLevelRecord::fault() const try {
    if (hasFailed_) return "its latest attempt failed";
    const Path folder = absoluteOf(map_).parent_path();
    const std::int64_t savedNs = FileStamp::of(folder / manifestName).modifiedNs;
    for (const SavedInput& input : savedInputsIn(manifest_, folder)) {
        if (input.hasChanged(savedNs)) return input.describeChange();
    }
    return {};
} catch (const Json::exception& error) {
    return fmt::format("its {} is damaged: {}", manifestName, error.what());
}

void FirstLevelRecord::requireLike(const FirstLevelRecord& other) const {
    const auto fail = [&](const std::string& what) {
        refuse("{} and {} were made with different {}; make all first levels alike", other.map_.string(), map_.string(),
               what);
    };
    if (manifest_.value("format_version", Json()) != other.manifest_.value("format_version", Json()))
        fail("versions of Boldscope");
    for (const char* name : {"hrf", "hrf-delay", "fwhm", "modulator", "condition-column", "high-pass",
                             "confound-columns", "censor-fd", "noise", "realign", "slice-timing", "template"}) {
        if (manifest_["settings"].value(name, Json()) != other.manifest_["settings"].value(name, Json()))
            fail(fmt::format("--{}", name));
    }
}

ParameterTable VetFirstLevels::table() {
    return {
        {.name = "first-levels",
         .label = "First levels",
         .field = choiceOf(&VetFirstLevels::trusts, {{"check", false}, {"trust", true}}),
         .section = Section::Preprocess,
         .help = "check refuses maps whose analysis.json shows them to be stale, failed, or made unlike the others."}};
}

std::monostate VetFirstLevels::operator()(StepContext& context, const Inputs& inputs, bool paired) const {
    if (trusts) return {};
    const std::vector<Path>& maps = inputs.runs[0].files;
    std::optional<FirstLevelRecord> first;
    withParameter("first-levels", [&] {
        for (std::size_t index = 0; index < maps.size(); ++index) {
            if (paired && index == maps.size() / 2) first.reset();
            const FirstLevelRecord record(context.sources(), maps[index]);
            if (!record.vouchesForMap()) continue;
            if (const std::string fault = record.fault(); !fault.empty())
                refuse("{}: {}; make that first level again", maps[index].string(), fault);
            if (!first) first = record;
            record.requireLike(*first);
        }
    });
    return {};
}

} // namespace boldscope
