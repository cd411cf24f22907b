#include "app/analysis/info.hpp"
#include "app/analysis/simulation.hpp"
#include "app/io/output_folder.hpp"
#include "app/output/export.hpp"
#include "app/output/manifest.hpp"
#include "compute/core/error.hpp"
#include "gui/model/session.hpp"

#include <QStandardPaths>

// What a session opens and saves.
namespace boldscope::gui {
namespace {

/// The settings less all that belongs to particular data.
Settings withoutData(const Settings& settings) {
    Settings rest;
    for (const Parameter& parameter : parameters()) {
        constexpr std::array general{"fwhm",  "hrf",          "high-pass", "noise",
                                     "sided", "connectivity", "backend",   "threads"};
        if (settings.inputs.empty() || std::ranges::count(general, parameter.name) > 0)
            parameter.write(rest, parameter.read(settings));
    }
    return rest;
}

bool isT1(const std::string& path) { return lowered(stemOf(path)).ends_with("t1w"); }

} // namespace

bool Session::joinOpenData(const QStringList& paths) {
    return std::ranges::all_of(paths, [](const QString& name) {
        const Path path = name.toStdString();
        return isT1(path) || !(isImagePath(path) || path.extension() == ".json" || std::filesystem::is_directory(path));
    });
}

void Session::open(const QStringList& paths) {
    if (paths.empty()) return;
    guarded([&] {
        Settings::List images;
        Settings::List tables;
        for (const QString& name : paths) {
            const Path path = std::filesystem::absolute(name.toStdString());
            if (!std::filesystem::exists(path)) refuse("{}: there is no such file", path.string());
            if (isImagePath(path) || std::filesystem::is_directory(path)) images.push_back(path);
            else if (path.extension() != ".json" || paths.size() == 1)
                tables.push_back(path); // a sidecar is found by itself
        }
        if (images.empty() && tables.size() == 1 && tables[0].ends_with(".json")) {
            openSaved(tables[0]);
        } else if (images.size() == 1 && isStudyFolder(images[0])) {
            study_ = findStudyUnits(images[0], "mni");
            settings_ = withoutData(settings_);
            openStudyUnit(0);
        } else if (images.size() == 1 && std::filesystem::exists(Path(images[0]) / manifestName)) {
            openSaved(Path(images[0]) / manifestName);
        } else {
            openImages(images, tables);
        }
        Q_EMIT opened(paths);
    });
}

void Session::openImages(const Settings::List& images, const Settings::List& tables) {
    Settings::List data = images;
    std::erase_if(data, isT1);
    Settings next = data.empty() ? settings_ : withoutData(settings_);
    if (!data.empty()) {
        next.inputs = data;
        next.job = jobFor(data);
    }
    if (next.inputs.empty()) refuse("open a run or a map first; a T1 or a table belongs to one");
    if (const auto t1 = std::ranges::find_if(images, isT1); t1 != images.end()) {
        if (next.job == Job::Analyze) next.anat = *t1;
        else Q_EMIT layerDropped(text(*t1));
    }
    std::map<std::string, Settings::List> byParameter;
    for (const std::string& table : tables) {
        const std::string name = lowered(Path(table).filename());
        const bool isMotion =
            name.find("confound") != std::string::npos || name.starts_with("rp_") || name.ends_with(".par");
        byParameter[name.find("design") != std::string::npos
                        ? "design"
                        : (next.job == Job::Group ? "covariates" : (isMotion ? "confounds" : "events"))]
            .push_back(table);
    }
    for (const auto& [parameter, files] : byParameter) parameterNamed(parameter).write(next, files);
    if (byParameter.contains("events")) next.eventTables.clear();
    if (data.empty()) {
        change(next, "files");
        return;
    }
    study_.clear();
    focus_.clear();
    start(next);
}

void Session::openSaved(const Path& file) {
    SavedAnalysis saved = readManifest(file);
    if (saved.settings.job == Job::Realign) saved.settings.job = Job::Analyze;
    study_.clear();
    start(saved.settings);
    Q_EMIT viewRestored(text(saved.view));
    inBackground([this, saved](Pipeline&, const Monitor&) {
        return [this, changes = saved.changes()] {
            if (!changes.empty()) Q_EMIT problem(text(changes[0]), "");
        };
    });
}

void Session::openStudyUnit(int index) {
    if (index < 0 || index >= std::ssize(study_)) return;
    studyIndex_ = index;
    Settings common = settings_;
    common.mask.clear();
    common.confounds.clear();
    common.anatStart.clear();
    start(study_[index].settings(common));
}

void Session::openDemo(Settings settings) {
    const Path folder = Path(QStandardPaths::writableLocation(QStandardPaths::CacheLocation).toStdString()) /
                        (std::string("demo-") + programVersion);
    Q_EMIT progressed("simulate", 0);
    inBackground([this, folder, settings = std::move(settings)](Pipeline&, const Monitor&) mutable {
        Path run = folder / "sub-01" / "func" / "sub-01_task-demo_bold.nii";
        if (!std::filesystem::exists(folder / "dataset_description.json") || !std::filesystem::exists(run)) {
            std::filesystem::remove_all(folder);
            run = writeSimulation(simulate({}), folder, "01", false);
        }
        settings.inputs = {run};
        return [this, settings] { start(settings); };
    });
}

std::shared_ptr<bool> Session::beginWrite(const Path& path) {
    ++writes_;
    Q_EMIT notice("Writing " + text(path) + "…");
    return {new bool(false), [this](const bool* flag) {
                inbox_.post([this, whole = *flag] {
                    --writes_;
                    Q_EMIT writeEnded(whole);
                });
                delete flag;
            }};
}

void Session::exportTo(const Path& folder, const std::string& view) {
    if (!results_) return;
    // What is on screen is what is exported, also while a control holds a value that was refused.
    inBackground([this, folder, view, whole = beginWrite(folder),
                  request = Request{results_->settings, {}, shown()->isTransients()}](Pipeline& pipeline,
                                                                                      const Monitor& monitor) {
        const Results all = pipeline.withFullTimings(pipeline.run(request, monitor));
        const Facts kept = exportResults(all, pipeline.backend(), {.folder = folder, .report = true, .view = view});
        *whole = true;
        return [this, folder, kept, settings = request.settings] {
            saved_ = settings;
            Q_EMIT notice("Exported to " + text(folder) +
                          (kept.empty() ? "" : text(". " + kept[0].name + " " + kept[0].value)));
        };
    });
}

void Session::write(const Path& file, std::function<std::string()> make) {
    aside(Lane::Export, [this, file, whole = beginWrite(file), make = std::move(make), results = results_] {
        std::error_code absent;
        for (const Path& input : inputFilesOf(*results)) {
            if (std::filesystem::equivalent(input, file, absent))
                refuse("{} is an input of this analysis, and was not overwritten", file.string());
        }
        writeFileAtomically(file, make());
        *whole = true;
        return [this, file] { Q_EMIT notice("Saved " + text(file)); };
    });
}

void Session::save(const Path& file, const std::string& view) {
    if (!results_) return;
    // Beside exported maps, the file vouches for them, so they are written again with it.
    if (file.filename() == manifestName && std::filesystem::exists(file.parent_path() / "timings.json")) {
        exportTo(file.parent_path(), view);
        return;
    }
    aside(Lane::Export, [this, file, view, whole = beginWrite(file), results = results_] {
        writeFileAtomically(
            file,
            formatManifest(*results, {.settings = results->settings, .view = view, .inputs = fingerprintsOf(*results)},
                           file.parent_path()));
        *whole = true;
        return [this, file, results] {
            saved_ = results->settings;
            Q_EMIT notice("Saved " + text(file));
        };
    });
}

} // namespace boldscope::gui
