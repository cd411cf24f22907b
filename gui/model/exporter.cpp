#include "gui/model/exporter.hpp"

#include "app/io/atomic_file.hpp"
#include "app/io/output_folder.hpp"
#include "app/report/export.hpp"
#include "app/report/manifest.hpp"
#include "compute/core/error.hpp"

namespace boldscope::gui {
namespace {

void requireUpToDate(const Analysis& shown) {
    if (const auto changed = shown.provenance.sources->firstChange())
        refuse("{} has changed since the map on screen was made, so nothing was exported", changed->string());
}

} // namespace

std::shared_ptr<bool> Exporter::beginWrite(const Path& path) {
    ++writes_;
    Q_EMIT messages_.notice("Writing " + text(path) + "…");
    // The flag may end on another thread after this object has, so only the action that is posted may use it.
    return {new bool(false), [this, &tasks = tasks_](const bool* flag) {
                tasks.post([this, whole = *flag] {
                    --writes_;
                    Q_EMIT writeEnded(whole);
                });
                delete flag;
            }};
}

void Exporter::exportTo(const Path& folder, const std::string& view) {
    const Shared<Analysis> shown = tasks_.analysis();
    if (!shown) return;
    tasks_.runWithExecutor(
        [this, folder, view, shown, whole = beginWrite(folder)](Executor& executor, const Monitor& monitor) {
            const auto transients = shown->maps[0].isTransients() ? WithTransients::Always : WithTransients::Never;
            requireUpToDate(*shown);
            const auto all = analyse(executor, {.settings = shown->settings, .transients = transients}, monitor);
            requireUpToDate(*shown);
            const Facts kept = exportAnalysis(*all, {.folder = folder, .report = true, .view = view});
            *whole = true;
            return [this, folder, kept, shown] {
                document_.markSaved(shown->settings);
                Q_EMIT messages_.notice("Exported to " + text(folder) +
                                        (kept.empty() ? "" : text(". " + kept[0].name + " " + kept[0].value)));
            };
        });
}

void Exporter::save(const Path& file, const std::string& view) {
    const Shared<Analysis> shown = tasks_.analysis();
    if (!shown) return;
    // Beside exported maps, the file vouches for them, so they are written again with it.
    if (file.filename() == manifestName && std::filesystem::exists(file.parent_path() / "timings.json")) {
        exportTo(file.parent_path(), view);
        return;
    }
    writeFile(
        file, [=] { return formatManifest(*shown, {.settings = shown->settings, .view = view}, file.parent_path()); },
        [this, shown] { document_.markSaved(shown->settings); });
}

void Exporter::write(const Path& file, std::function<std::string()> make) {
    if (tasks_.analysis()) writeFile(file, std::move(make), [] {});
}

void Exporter::writeFile(const Path& file, std::function<std::string()> make, Tasks::Sequel sequel) {
    tasks_.runInLane(Tasks::Lane::Export, [this, file, whole = beginWrite(file), make = std::move(make),
                                           sequel = std::move(sequel), shown = tasks_.analysis()] {
        std::error_code absent;
        for (const Path& input : inputFilesOf(*shown)) {
            if (std::filesystem::equivalent(input, file, absent))
                refuse("{} is an input of this analysis, and was not overwritten", file.string());
        }
        writeFileAtomically(file, make());
        *whole = true;
        return [this, file, sequel] {
            sequel();
            Q_EMIT messages_.notice("Saved " + text(file));
        };
    });
}

} // namespace boldscope::gui
