#include "gui/model/opening.hpp"

#include "app/io/output_folder.hpp"
#include "app/report/manifest.hpp"
#include "app/simulation/simulation.hpp"
#include "app/workflows/first_level.hpp"
#include "app/workflows/info.hpp"
#include "app/workflows/normalise.hpp"
#include "app/workflows/realign.hpp"
#include "compute/core/error.hpp"

#include <QStandardPaths>

namespace boldscope::gui {
namespace {

/// Returns the settings less all that belongs to particular data. Those that have no inputs yet were typed for this
/// data.
Settings withoutData(const Settings& settings) {
    constexpr std::array general{"fwhm", "hrf", "high-pass", "noise", "sided", "connectivity", "backend", "threads"};
    Settings rest;
    for (const Parameter& parameter : parameters()) {
        if (settings.inputs.empty() || std::ranges::count(general, parameter.name) > 0)
            parameter.field.copy(settings, rest);
    }
    return rest;
}

bool isT1(const std::string& path) { return lowered(stemOf(path)).ends_with("t1w"); }

/// Returns the parameter that a dropped table is for, by its name.
const char* parameterForTable(const Path& table, const Workflow& workflow) {
    const std::string name = lowered(table.filename());
    if (name.find("design") != std::string::npos) return "design";
    if (workflow.has("covariates")) return "covariates";
    const bool isMotion =
        name.find("confound") != std::string::npos || name.starts_with("rp_") || name.ends_with(".par");
    return isMotion ? "confounds" : "events";
}

void openImages(Session& session, const Settings::List& images, const Settings::List& tables) {
    Settings::List data = images;
    std::erase_if(data, isT1);
    Settings next = data.empty() ? session.settings() : withoutData(session.settings());
    if (!data.empty()) {
        next.inputs = data;
        next.command = workflowForImages(data).command;
    }
    if (next.inputs.empty()) refuse("open a run or a map first; a T1 or a table belongs to one");
    const Workflow& workflow = workflowOf(next);
    if (const auto t1 = std::ranges::find_if(images, isT1); t1 != images.end()) {
        if (workflow.has("anat")) next.edit<ReadT1>().file = *t1;
        else session.view.addLayer(*t1);
    }
    std::map<std::string, Settings::List> byParameter;
    for (const std::string& table : tables) byParameter[parameterForTable(table, workflow)].push_back(table);
    for (const auto& [parameter, files] : byParameter) parameterNamed(parameter).write(next, files);
    if (byParameter.contains("events")) next.edit<ReadEvents>().editedTables.clear();
    if (data.empty()) {
        session.document.addFiles(next);
        return;
    }
    session.document.start(next);
    session.view.showMap("");
}

void openSaved(Session& session, const Path& file) {
    const SavedAnalysis saved = readManifest(file);
    if (&workflowOf(saved.settings) == &normaliseWorkflow())
        refuse("{}: is of a T1 alone, and has no map; open a run, and add its images as layers", file.string());
    session.document.start(withMap(saved.settings));
    session.view.restore(text(saved.view));
    // This waits for the analysis, whose success would otherwise clear the warning.
    session.tasks.runWithExecutor([&session, saved](Executor&, const Monitor&) {
        return [&session, changes = saved.changes()] {
            QStringList sentences;
            for (const std::string& change : changes) sentences << text(change);
            if (!sentences.empty()) Q_EMIT session.messages.problem(sentences.mid(0, 3).join(". "), "");
        };
    });
}

} // namespace

Settings withMap(Settings settings) {
    if (&workflowOf(settings) == &realignWorkflow()) settings.command = firstLevelWorkflow().command;
    return settings;
}

bool joinsOpenData(const QStringList& paths) {
    return std::ranges::all_of(paths, [](const QString& name) {
        const Path path = name.toStdString();
        return isT1(path) || !(isImagePath(path) || path.extension() == ".json" || std::filesystem::is_directory(path));
    });
}

void openFiles(Session& session, const QStringList& paths) {
    if (paths.empty()) return;
    session.messages.reportingFailure([&] {
        Settings::List images;
        Settings::List tables;
        for (const QString& name : paths) {
            const Path path = std::filesystem::absolute(name.toStdString());
            if (!std::filesystem::exists(path)) refuse("{}: there is no such file", path.string());
            // A sidecar that is dropped along with its run is passed over, since it will be found anyway.
            if (isImagePath(path) || std::filesystem::is_directory(path)) images.push_back(path);
            else if (path.extension() != ".json" || paths.size() == 1) tables.push_back(path);
        }
        if (images.empty() && tables.size() == 1 && tables[0].ends_with(".json")) {
            openSaved(session, tables[0]);
        } else if (images.size() == 1 && isStudyFolder(images[0])) {
            session.document.startStudy(findStudyUnits(images[0]), withoutData(session.settings()));
        } else if (images.size() == 1 && std::filesystem::exists(Path(images[0]) / manifestName)) {
            openSaved(session, Path(images[0]) / manifestName);
        } else {
            openImages(session, images, tables);
        }
        Q_EMIT session.opened(paths);
    });
}

void openDemo(Session& session, Settings settings) {
    const Path folder = Path(QStandardPaths::writableLocation(QStandardPaths::CacheLocation).toStdString()) /
                        (std::string("demo-") + programVersion);
    Q_EMIT session.messages.progressed("simulate", 0);
    session.tasks.runWithExecutor(
        [&session, folder, settings = std::move(settings)](Executor&, const Monitor&) mutable {
            Path run = folder / "sub-01" / "func" / "sub-01_task-demo_bold.nii";
            if (!std::filesystem::exists(folder / "dataset_description.json") || !std::filesystem::exists(run)) {
                std::filesystem::remove_all(folder);
                run = writeSimulation(simulate({}), folder, "01", false);
            }
            settings.inputs = {run};
            return [&session, settings] { session.document.start(settings); };
        });
}

} // namespace boldscope::gui
