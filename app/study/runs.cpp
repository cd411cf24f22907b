#include "app/study/runs.hpp"

#include "app/study/labels.hpp"
#include "compute/core/error.hpp"
#include "compute/preprocess/brain_mask.hpp"

#include <map>
#include <ranges>
#include <set>

namespace boldscope {
namespace {

/// SPM keeps each scan's realignment in its header, so the grids of a run may differ a little.
bool holdsSameVoxels(const Geometry& scan, const Geometry& first) {
    constexpr double toleranceVoxels = 0.2;
    return scan.shape == first.shape &&
           (scan.toWorld.linear() - first.toWorld.linear()).norm() < toleranceVoxels * scan.voxelSize().minCoeff();
}

bool isOnSameGrid(const Geometry& map, const Geometry& first) { return map.sameGrid(first); }

void declareSpace(NiftiHeader& header, const Path& file, InputSpace declared) {
    WorldCode& code = header.geometry.space.code;
    if (declared == InputSpace::Mni && code == WorldCode::Unknown)
        throw InputError(file.string() + ": has no orientation, so its place in MNI space is not known", "input-space");
    code = declared == InputSpace::Mni ? WorldCode::Mni : worldCodeOf(file, header.geometry);
    if (declared == InputSpace::Native && code == WorldCode::Mni) code = WorldCode::Aligned;
    // What is written from these inputs must not need the same declaration again.
    for (int* written : {&header.sformCode, &header.qformCode}) {
        const bool isOutdated =
            declared != InputSpace::Auto && (code == WorldCode::Mni || *written == std::to_underlying(WorldCode::Mni));
        if (*written > 0 && isOutdated) *written = std::to_underlying(code);
    }
}

Run stackOf(const std::vector<Path>& files, const std::vector<NiftiHeader>& headers, InputSpace declared,
            bool (*belongs)(const Geometry& own, const Geometry& first)) {
    NiftiHeader header = headers[0];
    Index scans = 0;
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (!belongs(headers[i].geometry, header.geometry))
            refuse("{}: is not on the grid of {}; resample them to one grid", files[i].string(),
                   files[0].filename().string());
        scans += headers[i].volumes;
    }
    if (scans > mostVolumes || scans * header.geometry.shape.voxels() > mostValues)
        refuse("{} volumes are more than the limits of {} volumes and 2³⁵ values allow", scans, mostVolumes);
    // In a 3-D file, the TR is a default that nobody has set.
    if (files.size() > 1 && header.volumes == 1) header.trSeconds = 0;
    declareSpace(header, files[0], declared);
    return {files, std::make_shared<const NiftiScans>(files, header, scans)};
}

std::vector<NiftiHeader> headersOf(Sources& sources, const std::vector<Path>& files, HeaderForm form) {
    std::vector<NiftiHeader> headers;
    for (const Path& file : files) headers.push_back(readHeader(sources, file, form));
    return headers;
}

/// SPM leaves its mean image and its resliced copies beside the scans.
void requireOneSeries(const std::vector<Path>& files) {
    const auto letters = [](const Path& file) { return splitList(lowered(stemOf(file)), "0123456789"); };
    for (const Path& file : files) {
        if (letters(file) != letters(files[0]))
            refuse("{} and {} do not look like scans of one run; give the scans themselves instead of their folder",
                   files[0].string(), file.string());
    }
}

std::vector<Path> takeOutPhases(std::vector<Path>& files) {
    const auto isMagnitude = [](const Path& file) { return BidsName(stemOf(file)).isMagnitude(); };
    const auto others = std::ranges::stable_partition(files, isMagnitude);
    std::vector<Path> phases(others.begin(), others.end());
    files.erase(others.begin(), others.end());
    if (files.empty()) refuse("{}: is the phase, or a complex part, of a run; give its magnitude", phases[0].string());
    return phases;
}

/// Echoes, and versions of one run, share their noise. As runs they would count the same evidence several times.
void requireDistinctAcquisitions(const std::vector<Path>& files, bool fileForEachScan) {
    std::map<std::string, Path> seen;
    for (const Path& file : files) {
        const BidsName name(stemOf(file));
        const std::string acquisition = name.withoutEcho().without({"part", "rec", "space", "res", "desc"}).text();
        const Path& earlier = seen.emplace(acquisition, file).first->second;
        const BidsName other(stemOf(earlier));
        if (name.echo() != other.echo()) refuseEchoes(earlier, file);
        if (fileForEachScan || other.text() == name.text()) continue;
        refuse("{} and {} are versions of one acquisition, not two runs; give one of them", earlier.string(),
               file.string());
    }
}

/// Statistics, and effects in percent or in raw units, can be told apart where their headers say what they are.
void requireLikeValues(const std::vector<Path>& files, const std::vector<NiftiHeader>& headers) {
    std::map<std::string, Path> kinds;
    for (const auto& [file, header] : std::views::zip(files, headers)) {
        if (header.distribution)
            kinds.emplace(std::array{"z", "t", "F"}.at(std::to_underlying(header.distribution->kind)), file);
        else if (header.description.starts_with("effect, ") || header.description.starts_with("variance of"))
            kinds.emplace(header.description, file);
    }
    if (kinds.size() < 2) return;
    refuse("{} and {} hold unlike values ({}; {}); give effect maps in one unit", kinds.begin()->second.string(),
           kinds.rbegin()->second.string(), kinds.begin()->first, kinds.rbegin()->first);
}

/// Returns the entities that all files have, less those that say what a file holds.
BidsName sharedName(const std::vector<Path>& files) {
    BidsName name(stemOf(files[0]));
    for (const Path& file : files) name = name.sharedWith(BidsName(stemOf(file)));
    return name.without({"bold", "desc", "stat", "statmap"});
}

std::string stemFor(const std::vector<Path>& files) {
    const BidsName name = sharedName(files);
    return name.parts.empty() ? stemOf(files[0]) : name.text();
}

/// Takes the files as one volume. `what` is what messages call it.
Inputs findSingle(Sources& sources, const std::vector<std::string>& paths, HeaderOptions options, const char* what) {
    const auto files = imageFiles(sources, paths);
    const Run one = stackOf(files, headersOf(sources, files, options.form), options.space, holdsSameVoxels);
    if (one.scans() > 1)
        refuse("{}: {} volumes were given where one {} is expected", files[0].string(), one.scans(), what);
    return {.runs = {one}, .stem = stemFor(files)};
}

} // namespace

bool isNamedAsRealigned(const Path& run) {
    const std::string description = BidsName(stemOf(run)).value("desc");
    return description == "preproc" || description == "realigned" || description.starts_with("smoothAROMA");
}

WorldCode worldCodeOf(const Path& file, const Geometry& grid) {
    const WorldCode code = grid.space.code;
    const BidsName name(stemOf(file));
    const std::string named = lowered(name.value("space").empty() ? name.value("tpl") : name.value("space"));
    if (!grid.space.isOriented() || (named.empty() && code != WorldCode::Mni)) return code;
    // Some programs leave the code at "aligned" and say MNI in the name, and others give every template MNI's code.
    const bool isAdult = named.empty() || named == "mni" ||
                         std::ranges::any_of(std::array{"mni152", "mni305", "mnicolin", "icbm", "ixi549"},
                                             [&](const char* start) { return named.starts_with(start); });
    if (isAdult && headScale(grid) == 1 && name.value("cohort").empty()) return WorldCode::Mni;
    return code == WorldCode::Mni ? WorldCode::Template : code;
}

std::string Run::nameOfScan(Index scan) const {
    if (std::ssize(files) != scans()) return fmt::format("volume {}, counted from 0", scan);
    return shortNameOf(files[scan], files);
}

void refuseEchoes(const Path& one, const Path& other) {
    refuse("{} and {} are echoes of one acquisition, not two runs; give one echo, or their combination", one.string(),
           other.string());
}

void requireOneKind(const std::vector<Path>& files, const char* entity, const char* remedy) {
    const BidsName first(stemOf(files[0]));
    for (const Path& file : files) {
        if (BidsName(stemOf(file)).contradicts(first, entity))
            refuse("{} and {} differ in '{}'; {}", files[0].string(), file.string(), entity, remedy);
    }
}

std::vector<Path> imagesIn(Sources& sources, const Path& folder) {
    const auto find = [folder] {
        std::vector<Path> images;
        std::error_code unreadable;
        for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
            if (isImagePath(entry) && !entry.path().filename().string().starts_with('.')) images.push_back(entry);
        }
        std::ranges::sort(images, naturallyBefore);
        return images;
    };
    return sources.search({.kind = folderSearch, .from = folder, .find = find, .folders = {folder}});
}

std::vector<Path> imageFiles(Sources& sources, const std::vector<std::string>& paths) {
    std::vector<Path> files;
    for (const std::string& input : paths) {
        if (std::ranges::count(std::array{".txt", ".tsv", ".csv"}, lowered(Path(input).extension())) > 0)
            refuse("{}: is a table, not an image; an option such as --events takes one file, and can be repeated",
                   input);
        if (!std::filesystem::is_directory(input)) {
            files.emplace_back(input);
            continue;
        }
        const auto inside = imagesIn(sources, input);
        if (inside.empty()) refuse("{}: has no NIfTI or Analyze image in it", input);
        files.insert(files.end(), inside.begin(), inside.end());
    }
    std::set<Path> pairs;
    std::set<Path> seen;
    std::erase_if(files, [&](const Path& file) {
        if (!seen.insert(absoluteOf(file)).second) refuse("{}: is given twice", file.string());
        return lowered(file.filename()).find(".nii") == std::string::npos &&
               !pairs.insert(file.parent_path() / stemOf(file)).second;
    });
    if (files.empty()) refuse("no image was given");
    return files;
}

std::vector<Path> filesOfRun(const Inputs& inputs, std::size_t index, const std::vector<std::string>& given,
                             const std::string& option, Facts& facts) {
    std::vector<Path> firsts;
    for (const Run& run : inputs.runs) firsts.push_back(run.files[0]);
    const auto ofRuns = labelsOf(firsts);
    const auto ofFiles = labelsOf({given.begin(), given.end()});
    const auto suits = [](const BidsName& file, const BidsName& run) {
        return std::ranges::none_of(std::array{"sub", "ses", "run"},
                                    [&](const char* key) { return file.contradicts(run, key); });
    };
    std::vector<Path> files;
    if (std::ranges::all_of(ofFiles, [&](const BidsName& file) {
            return std::ranges::count_if(ofRuns, [&](const BidsName& run) { return suits(file, run); }) == 1;
        })) {
        for (std::size_t i = 0; i < given.size(); ++i) {
            if (suits(ofFiles[i], ofRuns[index])) files.emplace_back(given[i]);
        }
        return files;
    }
    const std::size_t each = given.size() / inputs.runs.size();
    if (each * inputs.runs.size() != given.size())
        refuse("--{} was given {} times for {} runs; give it once per run", option, given.size(), inputs.runs.size());
    for (std::size_t i = index * each; i < (index + 1) * each; ++i) {
        files.emplace_back(given[i]);
        if (!suits(ofFiles[i], ofRuns[index]))
            facts.push_back({"Another run's file?", given[i], "it is used for " + inputs.runs[index].name(), true,
                             option, Urgency::Grave});
    }
    return files;
}

Inputs findRuns(Sources& sources, const std::vector<std::string>& paths, HeaderOptions options) {
    const auto [form, space] = options;
    auto files = imageFiles(sources, paths);
    const std::vector<Path> phases = takeOutPhases(files);
    const bool fileForEachScan = readHeader(sources, files[0], form).volumes == 1;
    if (fileForEachScan) std::ranges::stable_sort(files, naturallyBefore);
    if (fileForEachScan && std::filesystem::is_directory(paths[0])) requireOneSeries(files);
    requireOneKind(files, "sub", "give one subject's runs, or use bids");
    const auto headers = headersOf(sources, files, form);
    requireDistinctAcquisitions(files, fileForEachScan);
    Inputs inputs{.stem = stemFor(files), .areRuns = true, .passedOver = phases};
    for (std::size_t i = 0; i < files.size(); ++i) {
        if ((headers[i].volumes == 1) != fileForEachScan)
            refuse("{}: 3-D and 4-D files cannot be mixed", files[i].string());
        if (!fileForEachScan) inputs.runs.push_back(stackOf({files[i]}, {headers[i]}, space, holdsSameVoxels));
    }
    if (fileForEachScan) inputs.runs.push_back(stackOf(files, headers, space, holdsSameVoxels));
    if (inputs.runs[0].scans() == 1) refuse("{}: has one volume, and a run needs several", files[0].string());
    return inputs;
}

Inputs findGroupMaps(Sources& sources, const std::vector<std::string>& paths, HeaderOptions options) {
    const auto [form, space] = options;
    const auto files = imageFiles(sources, paths);
    requireOneKind(files, "stat", "give only the effect maps");
    requireOneKind(files, "space", "normalise them to one template");
    const auto headers = headersOf(sources, files, form);
    requireLikeValues(files, headers);
    const Run maps = stackOf(files, headers, space, isOnSameGrid);
    if (maps.scans() < 2) refuse("{}: a group needs at least two maps", files[0].string());
    return {.runs = {maps},
            .stem = BidsName("group_" + sharedName(files).without({"contrast", "effect"}).text()).text()};
}

Inputs findSingleMap(Sources& sources, const std::vector<std::string>& paths, HeaderOptions options) {
    return findSingle(sources, paths, options, "map");
}

Inputs findT1(Sources& sources, const std::vector<std::string>& paths, HeaderOptions options) {
    Inputs inputs = findSingle(sources, paths, options, "T1");
    if (const BidsName rest = BidsName(inputs.stem).without({"T1w"}); !rest.parts.empty()) inputs.stem = rest.text();
    return inputs;
}

} // namespace boldscope
