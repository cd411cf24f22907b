#pragma once

#include "app/analysis/runner.hpp"
#include "app/analysis/study.hpp"
#include "app/figure/scene.hpp"
#include "gui/model/worker.hpp"

#include <QElapsedTimer>
#include <QObject>

namespace boldscope::gui {

inline QString text(const std::string& utf8) { return QString::fromStdString(utf8); }

/// The settings, their history and their newest results. It lives on the GUI thread, and never blocks it.
class Session : public QObject {
    Q_OBJECT
public:
    Session();
    ~Session() override;

    const Settings& settings() const { return settings_; }
    /// Null until the first analysis ends. A failed one leaves it as it was.
    const Shared<Results>& results() const { return results_; }
    /// The map on screen, or null.
    const MapResult* shown() const { return results_ ? results_->maps.data() : nullptr; }
    /// Its scene, with the analysis's own underlay.
    const Scene& scene() const { return scene_; }
    bool busy() const { return runner_->busy() || sideThreads_[0].busy() || sideThreads_[1].busy() || !inbox_.empty(); }
    /// Whether an export or a save has yet to end.
    bool writing() const { return writes_ > 0; }
    bool unsaved() const { return results_ && settings_ != saved_; }
    /// A back end of the results' kind, for the GUI thread's own small jobs.
    Backend& sideBackend();

    /// Images, events, a folder, a study or an analysis.json.
    void open(const QStringList& paths);
    /// Whether these would be added to the open analysis, as a T1 or a table is, and not replace it.
    static bool joinOpenData(const QStringList& paths);
    void start(Settings settings);
    void openDemo(Settings settings);
    void set(const std::string& parameter, const Settings::List& values);
    void setJob(Job job);
    void show(const std::string& mapName);
    void undo() { travel(past_, future_); }
    void redo() { travel(future_, past_); }
    bool canUndo() const { return !past_.empty(); }
    bool canRedo() const { return !future_.empty(); }
    void cancel();
    void recompute();

    const std::vector<StudyUnit>& study() const { return study_; }
    int studyIndex() const { return studyIndex_; }
    void openStudyUnit(int index);

    /// Writes all results of the current settings, with the report.
    void exportTo(const Path& folder, const std::string& view);
    void save(const Path& file, const std::string& view);
    /// Writes one exported file, unless it is an input. `make` runs on another thread.
    void write(const Path& file, std::function<std::string()> make);
    /// Runs `work` on the pipeline's thread, and then what it returns on this one.
    void inBackground(std::function<std::function<void()>(Pipeline&, const Monitor&)> work);
    /// Exports can take seconds, so what the window is waiting to show has a thread of its own.
    enum class Lane { Display, Export };
    /// The same for work that needs no pipeline. It waits for no analysis, and ends before the session does.
    void aside(Lane lane, std::function<std::function<void()>()> work);

Q_SIGNALS:
    void settingsChanged();
    void resultsChanged();
    void viewRestored(const QString& json);
    void opened(const QStringList& paths);
    void layerDropped(const QString& path);
    /// An empty message means that there is none any more.
    void problem(const QString& message, const QString& parameter);
    void notice(const QString& message);
    void progressed(const QString& activity, double fraction);
    void nullGrew(const std::vector<float>& maxima, qint64 planned);
    void idle();
    /// An export or a save has ended; if not `whole`, it failed or was cancelled.
    void writeEnded(bool whole);

private:
    void change(const Settings& next, const std::string& parameter);
    void travel(std::vector<Settings>& from, std::vector<Settings>& to);
    void openSaved(const Path& file);
    void openImages(const Settings::List& images, const Settings::List& tables);

    /// The write counts as under way while the flag lives. Whoever finishes it sets the flag.
    std::shared_ptr<bool> beginWrite(const Path& path);
    void guarded(const std::function<void()>& action);

    Settings settings_;
    Settings saved_;
    std::vector<Settings> past_;
    std::vector<Settings> future_;
    std::string lastChanged_;
    QElapsedTimer sinceChange_;
    std::string focus_;
    Shared<Results> results_;
    Scene scene_;
    std::shared_ptr<Backend> sideBackend_ = makeCpuBackend();
    std::vector<StudyUnit> study_;
    int studyIndex_ = 0;
    int writes_ = 0;
    Inbox inbox_;
    std::array<Worker, 2> sideThreads_;
    std::unique_ptr<Runner> runner_;
};

} // namespace boldscope::gui
