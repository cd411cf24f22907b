#include "app/output/manifest.hpp"

#include "app/analysis/parameters.hpp"
#include "app/io/gzip.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <nlohmann/json.hpp>
#include <set>

namespace boldscope {

const char* const programVersion = BOLDSCOPE_VERSION;

namespace {

using Json = nlohmann::ordered_json;
constexpr int formatVersion = 1;
constexpr int deepestJson = 16;

std::string dumped(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Path absoluteOf(const Path& path) { return std::filesystem::absolute(path).lexically_normal(); }

void forEachPath(Settings& settings, const std::function<void(std::string&)>& visit) {
    for (std::string& input : settings.inputs) visit(input);
    for (const Parameter& parameter : parameters()) {
        auto values = parameter.read(settings);
        if (!parameter.unit.ends_with("FILE") || values.empty() || (!parameter.isFile() && parseNumber(values[0])))
            continue;
        for (std::string& value : values) visit(value);
        parameter.write(settings, values);
    }
}

Json valueOf(const Parameter& parameter, const Settings& settings) {
    return std::visit(
        [&](auto member) -> Json {
            const auto& value = settings.*member;
            if constexpr (requires { value.has_value(); }) return value ? Json(*value) : Json();
            else return value;
        },
        parameter.field);
}

Settings::List textsIn(const Json& value) {
    Settings::List texts;
    for (const Json& item : value)
        texts.push_back(item.is_string() ? item.get<std::string>() : item.dump()); // a scalar is its own one item
    return texts;
}

Json jsonOf(const Facts& facts) {
    Json list = Json::array();
    for (const Fact& fact : facts)
        list.push_back(
            {{"name", fact.name}, {"value", fact.value}, {"source", fact.source}, {"warning", fact.warning}});
    return list;
}

SavedAnalysis savedIn(const Json& json, const Path& folder) {
    if (json.at("format_version") != formatVersion) {
        refuse("has format version {}, and this program reads version {}; a newer Boldscope may have saved it",
               json.at("format_version").dump(), formatVersion);
    }
    SavedAnalysis saved{{},
                        json.contains("view") ? json.at("view").dump() : "",
                        json.value("kind", ""),
                        json.value("stem", ""),
                        json.value("outputs", Settings::List{})};
    std::erase_if(saved.outputs, [](const std::string& name) {
        return name != Path(name).filename() || name.empty() || name == "." || name == "..";
    });
    const auto* const command = std::ranges::find(commandNames, json.at("command").get<std::string>());
    if (command == commandNames.end()) refuse("has the unknown command {}", json.at("command").dump());
    saved.settings.job = static_cast<Job>(command - commandNames.begin());
    saved.settings.inputs = textsIn(json.at("inputs"));
    saved.settings.savedFromGpu = json.value("ran_on", "") == "cuda";
    for (const auto& [name, value] : json.at("settings").items())
        parameterNamed(name).write(saved.settings, textsIn(value));

    // If the folder moved along with its data, the relative path leads to it; if it moved alone, the absolute one does.
    std::map<std::string, std::string> moved;
    for (const Json& file : json.value("files", Json::array())) {
        const std::string original = file.at("path");
        const Path beside = absoluteOf(folder / file.at("relative").get<std::string>());
        std::error_code absent;
        moved[original] = std::filesystem::exists(beside, absent) ? beside.string() : original;
        if (!file.contains("crc32")) continue;
        if (!file.at("bytes").is_number_unsigned() || !file.at("crc32").is_number_unsigned())
            refuse("has a damaged size or checksum for {}", original);
        saved.inputs.push_back({moved[original], file.at("bytes"), file.at("crc32")});
    }
    forEachPath(saved.settings, [&](std::string& path) {
        path = moved.contains(path) ? moved[path] : absoluteOf(folder / path).string();
    });
    return saved;
}

} // namespace

std::vector<std::string> SavedAnalysis::changes() const {
    std::vector<std::string> found;
    for (const Input& input : inputs) {
        std::error_code absent;
        const auto bytes = std::filesystem::file_size(input.path, absent);
        if (absent) found.push_back(input.path.string() + " is missing");
        else if (bytes != input.bytes || checksumOf(input.path) != input.checksum)
            found.push_back(input.path.string() + " has changed since the analysis was saved");
    }
    for (const Path run : settings.inputs) {
        if (inputs.empty() || settings.job > Job::Transients) break;
        std::vector<Path> beside;
        if (stemOf(run).ends_with("_bold")) beside = inheritedFiles(run, "bold.json");
        if (settings.confounds.empty() && isNamedAsRealigned(run)) beside.push_back(confoundsBeside(run));
        for (const Path& file : beside) {
            if (!file.empty() && std::ranges::count(inputs, file, &Input::path) == 0)
                found.push_back(file.string() + " is new since the analysis was saved");
        }
    }
    return found;
}

Settings withAbsolutePaths(Settings settings) {
    forEachPath(settings, [](std::string& path) { path = absoluteOf(path); });
    return settings;
}

std::vector<Path> inputFilesOf(const Results& results) {
    std::set<Path> files;
    const auto add = [&](const std::vector<Path>& more) {
        std::ranges::transform(more, std::inserter(files, files.end()), absoluteOf);
    };
    Settings settings = results.settings;
    forEachPath(settings, [&](std::string& path) { add({path}); });
    for (const Run& run : results.loaded->runs) {
        add(run.files);
        add(run.sidecar.files);
        for (const Path& file : run.files) add(run.header.separateData ? pairOf(file) : std::vector<Path>{});
    }
    if (results.plans) add(results.plans->files);
    if (results.designs) add(results.designs->files);
    return {files.begin(), files.end()};
}

std::vector<SavedAnalysis::Input> fingerprintsOf(const Results& results) {
    const auto paths = inputFilesOf(results);
    std::vector<SavedAnalysis::Input> inputs(paths.size());
    parallelFor(std::ssize(paths), [&](Index i) {
        std::error_code isFolder;
        inputs[i] = {paths[i], std::filesystem::file_size(paths[i], isFolder), checksumOf(paths[i])};
    });
    return inputs;
}

std::string formatManifest(const Results& results, const SavedAnalysis& saved, const Path& folder) {
    const Settings settings = withAbsolutePaths(saved.settings);
    Json json{{"format_version", formatVersion},
              {"program_version", programVersion},
              {"command", commandNames.at(static_cast<std::size_t>(settings.job))},
              {"kind", saved.kind},
              {"stem", saved.stem},
              {"ran_on", results.backendKind},
              {"inputs", settings.inputs}};
    for (const Parameter& parameter : parameters()) {
        if (parameter.appliesTo(settings.job)) json["settings"][parameter.name] = valueOf(parameter, settings);
    }
    json["inferred"] = jsonOf(results.facts);
    for (const auto& [path, bytes, checksum] : saved.inputs) {
        Json& file =
            json["files"].emplace_back(Json{{"path", path}, {"relative", path.lexically_relative(absoluteOf(folder))}});
        if (std::filesystem::is_regular_file(path)) file.update({{"bytes", bytes}, {"crc32", checksum}});
    }
    json["outputs"] = saved.outputs;
    if (!saved.view.empty()) json["view"] = Json::parse(saved.view);
    return dumped(json);
}

SavedAnalysis parseManifest(const std::string& text, const Path& folder) {
    try {
        const auto shallow = [](int depth, Json::parse_event_t, const Json&) {
            if (depth > deepestJson) refuse("is nested too deeply to be a saved analysis");
            return true;
        };
        return savedIn(Json::parse(text, shallow), folder);
    } catch (const Json::exception& error) {
        refuse("is not a saved analysis: {}", error.what());
    }
}

SavedAnalysis readManifest(const Path& file) {
    return about(file, [&] { return parseManifest(readText(file), absoluteOf(file).parent_path()); });
}

std::string formatFacts(const Facts& facts) { return dumped(jsonOf(facts)); }

std::string formatTimings(const Results& results) {
    Json rows = Json::array();
    for (const Timing& timing : totalsOf(results.timings)) {
        rows.push_back({{"stage", timing.stage},
                        {"name", timing.name},
                        {"kind", nameOf(timing.activity)},
                        {"calls", timing.calls},
                        {"start_us", timing.startUs},
                        {"duration_us", timing.durationUs},
                        {"bytes", timing.bytes}});
    }
    return dumped(
        {{"backend", results.backendKind}, {"device", results.backend}, {"total_us", results.totalUs}, {"rows", rows}});
}

} // namespace boldscope
