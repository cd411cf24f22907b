#include "app/report/manifest.hpp"

#include "app/io/json.hpp"
#include "app/io/neighbours.hpp"
#include "app/workflows/catalogue.hpp"
#include "app/workflows/first_level.hpp"
#include "app/workflows/group.hpp"
#include "compute/core/error.hpp"

#include <set>

namespace boldscope {

const char* const programVersion = BOLDSCOPE_VERSION;

namespace {

/// Version 2 has the layout of version 1, but the same settings stand for other tests.
constexpr int formatVersion = 2;

std::string dumped(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json valueOf(const Parameter& parameter, const Settings& settings) {
    if (parameter.isList()) return parameter.read(settings);
    const Settings::List texts = parameter.read(settings);
    if (parameter.field.kind == Field::Kind::Text) return texts.empty() ? "" : texts[0];
    if (texts.empty()) return nullptr;
    const double number = parseNumber(texts[0]).value_or(0);
    return parameter.field.kind == Field::Kind::Whole ? Json(std::llround(number)) : Json(number);
}

Settings::List textsIn(const Json& value) {
    // A loop over a scalar visits the scalar itself, and one over null visits nothing.
    Settings::List texts;
    for (const Json& item : value) texts.push_back(item.is_string() ? item.get<std::string>() : item.dump());
    return texts;
}

Json jsonOf(const Facts& facts) {
    Json list = Json::array();
    for (const Fact& fact : facts)
        list.push_back(
            {{"name", fact.name}, {"value", fact.value}, {"source", fact.source}, {"warning", fact.warning}});
    return list;
}

Path seenFrom(const Path& neighbour, const Path& file) {
    return absoluteOf(file).lexically_relative(absoluteOf(neighbour).parent_path());
}

std::vector<Path> repeated(const SavedAnalysis::Search& search) {
    Sources unrecorded;
    if (search.kind == inheritanceSearch) return inheritedFiles(unrecorded, search.from, search.text);
    if (search.kind == folderSearch) return imagesIn(unrecorded, search.from);
    const auto found = search.kind == neighbourSearch ? findBeside(unrecorded, search.from, search.text) : std::nullopt;
    return found ? std::vector{*found} : std::vector<Path>();
}

/// Boldscope 0.1.0 saved no searches. These are the ones that it made, as far as its list of files shows their results.
std::vector<SavedAnalysis::Search> impliedSearches(const SavedAnalysis& saved) {
    std::vector<SavedAnalysis::Search> searches;
    if (saved.inputs.empty() || workflowOf(saved.settings).input != runsInput()) return searches;
    for (const Path run : saved.settings.inputs) {
        std::vector<std::string> endings;
        if (stemOf(run).ends_with("_bold")) endings.emplace_back("bold.json");
        if (saved.settings.of<ChooseConfounds>().files.empty() && isNamedAsRealigned(run))
            endings.insert(endings.end(), confoundsEndings.begin(), confoundsEndings.end());
        for (const std::string& ending : endings) {
            searches.push_back({.kind = inheritanceSearch, .from = run, .text = ending});
            for (const auto& input : saved.inputs) searches.back().found.push_back(seenFrom(run, input.path));
        }
    }
    return searches;
}

std::vector<std::string> outdatedSinceVersion1(const Settings& settings) {
    std::vector<std::string> methods;
    const Workflow& workflow = workflowOf(settings);
    if (workflow.has("noise") && settings.of<NoiseOptions>().order.value_or(2) > 1)
        methods.emplace_back(
            "a noise model whose p-values were too liberal; it is refitted with the new one, so z is lower");
    if (workflow.has("space") && settings.of<OutputSpace>().space == MapSpace::Mni)
        methods.emplace_back("an affine fit to Colin 27 and variances that were too large in MNI space; it is refitted "
                             "with a nonlinear one to ICBM 152 and the right variances");
    const auto& group = settings.of<DesignGroup>();
    if (workflow.has("variances") && (group.test == GroupTest::TwoSample || !group.covariates.empty() ||
                                      !settings.of<GivenDesigns>().files.empty())) {
        methods.emplace_back("one variance for all subjects and no exchangeability blocks; it is refitted with a "
                             "variance for each group in its design, and with FSL's design.grp if there is one");
    }
    for (std::string& method : methods) method.insert(0, "This analysis was saved with ");
    return methods;
}

/// In version 1, two groups without a split were halves.
void keepHalvesOfVersion1(Settings& settings) try {
    if (settings.of<DesignGroup>().test != GroupTest::TwoSample || settings.of<DesignGroup>().split) return;
    Sources unrecorded;
    const Inputs maps = findGroupMaps(unrecorded, settings.inputs, {.form = settings.of<HeaderOptions>().form});
    settings.edit<DesignGroup>().split = static_cast<int>(maps.runs[0].scans() / 2);
} catch (const InputError&) {
    return; // The analysis will say what is wrong with its maps.
}

/// The template of version 1 was about half as bright as the present one, and a view holds the range it was shown in.
std::string viewOfVersion1(Json view) {
    constexpr double brightening = 2;
    if (!view.contains("layers")) return view.dump();
    for (Json& layer : view.at("layers")) {
        if (!layer.is_object() || layer["name"] != "Template" || !layer["file"].is_string()) continue;
        if (!layer["file"].get<std::string>().empty()) continue;
        for (const char* end : {"low", "high"}) {
            if (layer[end].is_number()) layer[end] = brightening * layer[end].get<double>();
        }
    }
    return view.dump();
}

SavedAnalysis savedIn(const Json& json, const Path& folder) {
    const bool isVersion1 = json.at("format_version") == 1;
    if (!isVersion1 && json.at("format_version") != formatVersion) {
        refuse("has format version {}, and this program reads versions up to {}; a newer Boldscope may have saved it",
               json.at("format_version").dump(), formatVersion);
    }
    SavedAnalysis saved{.view = json.contains("view") ? json.at("view").dump() : "",
                        .kind = json.value("kind", ""),
                        .stem = json.value("stem", ""),
                        .outputs = json.value("outputs", Settings::List{})};
    const Json checksums = json.value("output_crc32", Json::object());
    for (const auto& [name, checksum] : checksums.items()) {
        if (checksum.is_number_unsigned()) saved.checksums[name] = checksum;
    }
    std::erase_if(saved.outputs, [](const std::string& name) {
        return name != Path(name).filename() || name.empty() || name == "." || name == "..";
    });
    saved.settings.command = json.at("command");
    saved.settings.inputs = textsIn(json.at("inputs"));
    saved.settings.savedFromGpu = json.value("ran_on", "") == "cuda";
    for (const auto& [name, value] : json.at("settings").items())
        parameterNamed(name).write(saved.settings, textsIn(value));
    if (isVersion1) saved.outdatedMethods = outdatedSinceVersion1(saved.settings);
    if (isVersion1 && json.contains("view") && saved.settings.of<ReadTemplate>().file.empty())
        saved.view = viewOfVersion1(json.at("view"));

    std::map<std::string, std::string> moved;
    for (const SavedInput& input : savedInputsIn(json, folder)) {
        moved[input.original] = input.path;
        if (input.bytes >= 0) saved.inputs.push_back(input);
    }
    const auto relocated = [&](const std::string& path) {
        return moved.contains(path) ? moved[path] : absoluteOf(folder / path).string();
    };
    forEachPath(saved.settings, [&](std::string& path) { path = relocated(path); });
    if (isVersion1 && workflowOf(saved.settings).has("first-levels")) {
        keepHalvesOfVersion1(saved.settings);
        saved.settings.edit<VetFirstLevels>().trusts = true; // It did not look at them, and must open as it was.
    }
    if (!json.contains("sought")) saved.searches = impliedSearches(saved);
    for (const Json& search : json.value("sought", Json::array())) {
        const Settings::List found = textsIn(search.at("found"));
        saved.searches.push_back({.kind = search.at("kind"),
                                  .from = relocated(search.at("from")),
                                  .text = search.at("text"),
                                  .found = {found.begin(), found.end()}});
    }
    return saved;
}

} // namespace

std::vector<std::string> SavedAnalysis::changes() const {
    std::vector<std::string> sentences = outdatedMethods;
    for (const SavedInput& input : inputs) {
        if (FileStamp::of(input.path).bytes < 0) sentences.push_back(input.path.string() + " is missing");
        else if (input.hasChanged()) sentences.push_back(input.describeChange());
    }
    sentences.append_range(appearances());
    return sentences;
}

std::vector<std::string> SavedAnalysis::appearances() const {
    std::vector<std::string> sentences;
    std::set<Path> appeared;
    for (const Search& search : searches) {
        for (const Path& file : repeated(search)) {
            if (std::ranges::count(search.found, seenFrom(search.from, file)) == 0 && appeared.insert(file).second)
                sentences.push_back(file.string() + " is new since the analysis was saved");
        }
    }
    return sentences;
}

std::vector<Path> inputFilesOf(const Analysis& analysis) {
    std::set<Path> files;
    Settings settings = analysis.settings;
    forEachPath(settings, [&](std::string& path) { files.insert(absoluteOf(path)); });
    for (const FileRecord& record : analysis.provenance.sources->files()) files.insert(absoluteOf(record.path));
    return {files.begin(), files.end()};
}

std::string formatManifest(const Analysis& analysis, const SavedAnalysis& saved, const Path& folder) {
    const Settings settings = withAbsolutePaths(saved.settings);
    const Provenance& provenance = analysis.provenance;
    Json json{{"format_version", formatVersion},
              {"program_version", programVersion},
              {"command", settings.command},
              {"kind", saved.kind},
              {"stem", saved.stem},
              {"ran_on", provenance.backendKind},
              {"inputs", settings.inputs}};
    for (const Parameter& parameter : parameters()) {
        if (workflowOf(settings).has(parameter.name)) json["settings"][parameter.name] = valueOf(parameter, settings);
    }
    json["inferred"] = jsonOf(provenance.facts);
    std::map<Path, FileRecord> read;
    for (const FileRecord& record : provenance.sources->files()) {
        if (record.isWhole()) read[absoluteOf(record.path)] = record;
    }
    // A folder, or a file that the settings name but nothing used, is listed only so that it is found after a move.
    for (const Path& path : inputFilesOf(analysis)) {
        Json& file =
            json["files"].emplace_back(Json{{"path", path}, {"relative", path.lexically_relative(absoluteOf(folder))}});
        if (read.contains(path)) file.update({{"bytes", read[path].bytesRead}, {"crc32", read[path].checksum}});
    }
    std::set<std::tuple<std::string, Path, std::string>> listed;
    json["sought"] = Json::array();
    for (FileSearch& search : provenance.sources->searches()) {
        if (!listed.emplace(search.kind, absoluteOf(search.from), search.text).second) continue;
        for (Path& file : search.found) file = seenFrom(search.from, file);
        json["sought"].push_back(
            {{"kind", search.kind}, {"from", absoluteOf(search.from)}, {"text", search.text}, {"found", search.found}});
    }
    json["outputs"] = saved.outputs;
    json["output_crc32"] = saved.checksums;
    if (!saved.view.empty()) json["view"] = Json::parse(saved.view);
    return dumped(json);
}

SavedAnalysis parseManifest(const std::string& text, const Path& folder) {
    try {
        return savedIn(parseJson(text), folder);
    } catch (const Json::exception& error) {
        refuse("is not a saved analysis: {}", error.what());
    }
}

SavedAnalysis readManifest(const Path& file) {
    Sources unrecorded;
    return withSubject(file, [&] { return parseManifest(readText(unrecorded, file), absoluteOf(file).parent_path()); });
}

std::string formatFacts(const Facts& facts) { return dumped(jsonOf(facts)); }

std::string formatTimings(const Provenance& provenance) {
    const Provenance whole = provenance.asIfNothingWereCached();
    Json rows = Json::array();
    for (const Timing& timing : totalsOf(whole.timings)) {
        rows.push_back({{"stage", timing.step},
                        {"name", timing.name},
                        {"kind", nameOf(timing.activity)},
                        {"calls", timing.calls},
                        {"start_us", timing.startUs},
                        {"duration_us", timing.durationUs},
                        {"bytes", timing.bytes}});
    }
    return dumped(
        {{"backend", whole.backendKind}, {"device", whole.backend}, {"total_us", whole.totalUs}, {"rows", rows}});
}

} // namespace boldscope
