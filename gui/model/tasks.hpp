#pragma once

#include "app/report/scene.hpp"
#include "app/workflows/runner.hpp"
#include "gui/model/messages.hpp"
#include "gui/model/worker.hpp"

namespace boldscope::gui {

/// Does the window's work on other threads, and holds the newest analysis. It lives on the GUI thread, and never blocks
/// it.
class Tasks : public QObject {
    Q_OBJECT
public:
    /// What some work leaves for the GUI thread to do when it has ended.
    using Sequel = std::function<void()>;
    /// Exports can take seconds, so what the window is waiting to show has a thread of its own.
    enum class Lane { Display, Export };

    explicit Tasks(Messages& messages);
    ~Tasks() override;

    /// Returns the newest analysis, which is null until the first has ended. One that fails leaves it as it was.
    const Shared<Analysis>& analysis() const { return analysis_; }
    /// Returns the scene of its first map, with the analysis's own underlay.
    const Scene& scene() const { return scene_; }
    /// Says whether any work runs or waits.
    bool busy() const { return runner_->busy() || lanes_[0].busy() || lanes_[1].busy() || !inbox_.empty(); }
    /// Returns a back end of the analysis's kind, for small work on the GUI thread itself.
    Backend& guiBackend();

    /// Asks for an analysis, which is then kept up to date with its files until another is asked for.
    void request(Request request) { runner_->submit(std::move(request)); }
    /// Stops the analysis that runs, and drops all work that waits for the executor.
    void cancel() { runner_->cancel(); }
    /// Runs work that needs the executor, once no analysis waits. What it throws is reported as a problem.
    void runWithExecutor(std::function<Sequel(Executor&, const Monitor&)> work);
    /// Runs work that needs no executor. It waits for no analysis, and ends before this object does.
    void runInLane(Lane lane, std::function<Sequel()> work);
    /// Has the GUI thread run an action. Any thread may call this.
    void post(Sequel action) { inbox_.post(std::move(action)); }

Q_SIGNALS:
    void analysisChanged();
    /// A permutation test has found these maxima so far.
    void nullGrew(const std::vector<float>& maxima, qint64 planned);
    /// The executor has nothing left to do.
    void idle();

private:
    Runner::Listener listener();
    void take(const Shared<Analysis>& analysis, const Scene& scene);

    Messages& messages_;
    Shared<Analysis> analysis_;
    Scene scene_;
    std::shared_ptr<Backend> guiBackend_ = makeCpuBackend();
    Inbox inbox_;
    std::array<Worker, 2> lanes_;
    std::unique_ptr<Runner> runner_;
};

} // namespace boldscope::gui
