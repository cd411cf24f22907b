#include "app/analysis/load.hpp"

#include "app/io/labels.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <set>

namespace boldscope {
namespace {

std::string axisCodes(const Geometry& geometry) {
    std::string codes;
    for (int axis = 0; axis < 3; ++axis) {
        Index world = 0;
        geometry.toWorld.linear().col(axis).cwiseAbs().maxCoeff(&world);
        codes += (geometry.toWorld(world, axis) > 0 ? "RAS" : "LPI")[world];
    }
    return codes;
}

Run stackOf(const std::vector<Path>& files, const std::vector<NiftiHeader>& headers, Job job) {
    Run run{files, headers[0]};
    for (std::size_t i = 0; i < files.size(); ++i) {
        // SPM keeps each scan's realignment in its header, so the grids of a run may differ; the voxels are the
        // scanner's.
        const Geometry& own = headers[i].geometry;
        const bool sameVoxels =
            own.shape == run.header.geometry.shape &&
            (own.toWorld.linear() - run.header.geometry.toWorld.linear()).norm() < 0.2 * own.voxelSize().minCoeff();
        if (job == Job::Group ? !own.sameGrid(run.header.geometry) : !sameVoxels) {
            refuse("{}: is not on the grid of {}; resample them to one grid", files[i].string(), run.name());
        }
        run.scans += headers[i].volumes;
    }
    if (run.scans > mostVolumes || run.scans * run.header.geometry.shape.voxels() > mostValues) {
        refuse("{} volumes are more than the limits of {} volumes and 2³⁵ values allow", run.scans, mostVolumes);
    }
    if (files.size() > 1 && run.header.volumes == 1)
        run.header.trSeconds = 0; // in a 3-D file it is a default, not a TR
    return run;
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

std::string stemFor(const std::vector<Run>& runs, Job job) {
    BidsName name(stemOf(runs[0].files[0]));
    for (const Run& run : runs) {
        for (const Path& file : run.files) name = name.sharedWith(BidsName(stemOf(file)));
    }
    name = name.without({"bold", "desc", "stat", "statmap"});
    if (job == Job::Group) return BidsName("group_" + name.without({"contrast", "effect"}).text()).text();
    return name.parts.empty() ? stemOf(runs[0].files[0]) : name.text();
}

} // namespace

bool isNamedAsRealigned(const Path& run) {
    const std::string description = BidsName(stemOf(run)).value("desc");
    return description == "preproc" || description == "realigned" || description.starts_with("smoothAROMA");
}

void requireOneKind(const std::vector<Path>& files, const char* entity, const char* remedy) {
    const BidsName first(stemOf(files[0]));
    for (const Path& file : files) {
        if (BidsName(stemOf(file)).contradicts(first, entity))
            refuse("{} and {} differ in '{}'; {}", files[0].string(), file.string(), entity, remedy);
    }
}

std::vector<Path> imageFiles(const std::vector<std::string>& inputs) {
    std::vector<Path> files;
    for (const std::string& input : inputs) {
        if (std::ranges::count(std::array{".txt", ".tsv", ".csv"}, lowered(Path(input).extension())) > 0)
            refuse("{}: is a table, not an image; an option such as --events takes one file, and can be repeated",
                   input);
        if (!std::filesystem::is_directory(input)) {
            files.emplace_back(input);
            continue;
        }
        const auto before = std::ssize(files);
        for (const auto& entry : std::filesystem::directory_iterator(input)) {
            if (isImagePath(entry) && !entry.path().filename().string().starts_with('.')) files.push_back(entry);
        }
        if (std::ssize(files) == before) refuse("{}: has no NIfTI or Analyze image in it", input);
        std::sort(files.begin() + before, files.end(), naturallyBefore);
    }
    std::set<Path> pairs;
    std::set<Path> seen;
    std::erase_if(files, [&](const Path& file) {
        if (!seen.insert(std::filesystem::absolute(file).lexically_normal()).second)
            refuse("{}: is given twice", file.string());
        return lowered(file.filename()).find(".nii") == std::string::npos &&
               !pairs.insert(file.parent_path() / stemOf(file)).second;
    });
    if (files.empty()) refuse("no image was given");
    return files;
}

std::vector<Path> filesOfRun(const Loaded& loaded, std::size_t index, const Settings::List& given,
                             const std::string& option, Facts& facts) {
    std::vector<Path> firsts;
    for (const Run& run : loaded.runs) firsts.push_back(run.files[0]);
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
    const std::size_t each = given.size() / loaded.runs.size();
    if (each * loaded.runs.size() != given.size())
        refuse("--{} was given {} times for {} runs; give it once per run", option, given.size(), loaded.runs.size());
    for (std::size_t i = index * each; i < (index + 1) * each; ++i) {
        files.emplace_back(given[i]);
        if (!suits(ofFiles[i], ofRuns[index]))
            facts.push_back({"Another run's file?", given[i], "it is used for " + loaded.runs[index].name(), true});
    }
    return files;
}

Facts describe(const NiftiHeader& header, Index volumes) {
    const Geometry& geometry = header.geometry;
    const Point size = geometry.voxelSize();
    constexpr std::array spaces{"unknown", "scanner", "aligned", "Talairach", "MNI", "template"};
    const bool known = geometry.space != Space::Unknown;
    Facts facts{
        {"Size",
         fmt::format("{} × {} × {}{}", geometry.shape.x, geometry.shape.y, geometry.shape.z,
                     volumes > 1 ? fmt::format(" × {}", volumes) : ""),
         header.format},
        {"Voxels", fmt::format("{:.4g} × {:.4g} × {:.4g} mm", size.x(), size.y(), size.z()),
         known ? header.orientationSource : "the header"},
        {"Orientation",
         known ? fmt::format("{}, {} space", axisCodes(geometry), spaces.at(static_cast<std::size_t>(geometry.space)))
               : "unknown",
         header.orientationSource, !known},
        {"Values", header.dataTypeName() + (header.swapped ? ", byte-swapped" : ""), "the header"}};
    if (header.slope != 1 || header.intercept != 0)
        facts.back().value += fmt::format(", × {:.6g} + {:.6g}", header.slope, header.intercept);
    return facts;
}

Loaded inspect(const Settings& settings) {
    auto files = imageFiles(settings.inputs);
    const bool isRun = settings.job != Job::Group && settings.job != Job::Threshold;
    const bool volumeFiles = readHeader(files[0], settings.orientation).volumes == 1;
    if (isRun && volumeFiles) std::ranges::stable_sort(files, naturallyBefore);
    if (isRun && volumeFiles && std::filesystem::is_directory(settings.inputs[0])) requireOneSeries(files);
    if (isRun) requireOneKind(files, "sub", "give one subject's runs, or use bids");
    if (settings.job == Job::Group) requireOneKind(files, "stat", "give only the effect maps");
    std::vector<NiftiHeader> headers;
    for (const Path& file : files) {
        headers.push_back(readHeader(file, settings.orientation));
        if (isRun && (headers.back().volumes == 1) != volumeFiles)
            refuse("{}: 3-D and 4-D files cannot be mixed", file.string());
    }
    Loaded loaded;
    if (isRun && !volumeFiles) {
        for (std::size_t i = 0; i < files.size(); ++i)
            loaded.runs.push_back(stackOf({files[i]}, {headers[i]}, settings.job));
    } else {
        loaded.runs.push_back(stackOf(files, headers, settings.job));
    }
    for (Run& run : loaded.runs) {
        if (isRun) run.sidecar = readSidecar(run.files[0]);
        if (isRun && run.scans == 1) refuse("{}: has one volume, and a run needs several", run.files[0].string());
        if (settings.job == Job::Threshold && run.scans > 1)
            refuse("{}: {} volumes were given where one map is expected", run.files[0].string(), run.scans);
        if (settings.job == Job::Group && run.scans < 2)
            refuse("{}: a group needs at least two maps", run.files[0].string());
        // fMRIPrep and others leave the code at "aligned", and say MNI in the name.
        Space& space = run.header.geometry.space;
        if (space != Space::Unknown && BidsName(stemOf(run.files[0])).value("space").starts_with("MNI"))
            space = Space::Mni;
    }
    loaded.stem = stemFor(loaded.runs, settings.job);
    loaded.facts = describe(loaded.runs[0].header, loaded.runs[0].scans);
    if (loaded.runs.size() > 1)
        loaded.facts.push_back({"Runs", std::to_string(loaded.runs.size()), "one per 4-D file"});
    return loaded;
}

void readRuns(Loaded& loaded, Job job, const std::function<void(double)>& progress) {
    Index bytes = 0;
    for (const Run& run : loaded.runs) bytes += Buffer<float>::bytesFor(run.scans, run.header.geometry.shape.voxels());
    requireMemory(bytes);
    parallelFor(std::ssize(loaded.runs), [&](Index index) {
        Run& run = loaded.runs[index];
        run.volumes = {run.header.geometry, hostBuffer(run.scans, run.header.geometry.shape.voxels())};
        run.notFinite.resize(run.volumes.scans.columns);
        std::vector<NiftiHeader> headers;
        std::vector<Index> firsts{0};
        for (const Path& file : run.files)
            firsts.push_back(firsts.back() + headers.emplace_back(readHeader(file, "sform")).volumes);
        if (firsts.back() != run.scans || std::ranges::any_of(headers, [&](const auto& header) {
                return header.geometry.shape != run.header.geometry.shape;
            })) {
            refuse("{}: changed while it was read", run.files[0].string());
        }
        parallelFor(std::ssize(headers), [&](Index i) {
            readVoxels(run.files[i], headers[i], run.volumes.scans.slice(firsts[i], headers[i].volumes), run.notFinite,
                       progress);
        });
        if (job != Job::Group && job != Job::Threshold) run.survey = surveyScans(run.volumes.scans);
    });
    for (const Run& run : loaded.runs) {
        if (const auto count = std::ranges::count(run.notFinite, 1); count > 0) {
            loaded.facts.push_back({"NaN or infinite", fmt::format("{} voxels, left out", count),
                                    run.files.size() > 1 ? "in any file" : run.name()});
        }
    }
}

double repetitionTime(const Run& run, const Settings& settings, Facts& facts) {
    const double inHeader = run.header.trSeconds;
    double seconds = inHeader;
    std::string source =
        run.header.trUnit.empty() ? "the header, which names no unit" : "the header, in " + run.header.trUnit;
    if (run.sidecar.repetitionTime) {
        seconds = *run.sidecar.repetitionTime;
        source = "the sidecar";
    }
    if (settings.tr) {
        seconds = *settings.tr;
        source = "--tr";
    } else if (seconds == 0 || (source.ends_with("no unit") && seconds == 1)) {
        // A bare 1 is what libraries write when they were told nothing.
        throw InputError(run.files[0].string() + ": has no TR in a sidecar or its header; give it with --tr SECONDS",
                         "tr");
    } else if (seconds < 0.02 || seconds > 30) {
        throw InputError(fmt::format("{}: a TR of {:.6g} s (from {}) is not plausible; give it with --tr SECONDS",
                                     run.files[0].string(), seconds, source),
                         "tr");
    }
    const bool disagrees = !settings.tr && inHeader > 0 && std::abs(inHeader - seconds) > 1e-3 * seconds;
    if (disagrees) source += fmt::format("; the header of {} disagrees, with {:.6g} s", run.name(), inHeader);
    facts.push_back({"TR", fmt::format("{:.6g} s", seconds), source, disagrees});
    return seconds;
}

} // namespace boldscope
