#include "gui/model/tasks.hpp"

#include "app/workflows/anatomy.hpp"

namespace boldscope::gui {
namespace {

/// A null distribution that fills in is redrawn no more often than this.
constexpr double nullRedrawUs = 50e3;

} // namespace

Tasks::Tasks(Messages& messages) : messages_(messages), runner_(std::make_unique<Runner>(listener())) {}

// The runner's thread posts to the inbox, so it must end first.
Tasks::~Tasks() { runner_.reset(); }

Runner::Listener Tasks::listener() {
    const auto finished = [this, scene = Scene()](const Shared<Analysis>& analysis) mutable {
        scene = sceneOf(*analysis, analysis->maps[0], scene);
        post([this, analysis, scene] { take(analysis, scene); });
    };
    const auto failed = [this](const std::string& message, const std::string& parameter) {
        post([=, this] { Q_EMIT messages_.problem(text(message), text(parameter)); });
    };
    const auto progress = [this](const std::string& step, double fraction) {
        post([=, this] { Q_EMIT messages_.progressed(text(step), fraction); });
    };
    const auto interim = [this, sinceLast = Stopwatch()](const std::any& value) mutable {
        const auto* null = std::any_cast<const NullDistribution*>(&value);
        if (null == nullptr || sinceLast.microseconds() < nullRedrawUs) return;
        sinceLast = {};
        post([this, soFar = **null] { Q_EMIT nullGrew(soFar.maxima, soFar.planned); });
    };
    const auto fileChanged = [this](const Path& file) {
        post([=, this] { Q_EMIT messages_.notice(text(file.filename()) + " has changed, and the map follows it"); });
    };
    return {.finished = finished,
            .failed = failed,
            .progress = progress,
            .interim = interim,
            .fileChanged = fileChanged,
            .idle = [this] { post([this] { Q_EMIT idle(); }); }};
}

void Tasks::take(const Shared<Analysis>& analysis, const Scene& scene) {
    analysis_ = analysis;
    scene_ = scene;
    const auto* anatomy = analysis->part<Anatomy>();
    Q_EMIT messages_.problem(anatomy != nullptr ? text(anatomy->failure()) : "", "anat-start");
    Q_EMIT analysisChanged();
}

Backend& Tasks::guiBackend() {
    if (analysis_ && guiBackend_->kind() != analysis_->provenance.backendKind)
        guiBackend_ = analysis_->provenance.makeBackend();
    return *guiBackend_;
}

void Tasks::runWithExecutor(std::function<Sequel(Executor&, const Monitor&)> work) {
    runner_->enqueue(
        [this, work = std::move(work)](Executor& executor, const Monitor& monitor) { post(work(executor, monitor)); });
}

void Tasks::runInLane(Lane lane, std::function<Sequel()> work) {
    lanes_.at(static_cast<std::size_t>(lane)).post([this, work = std::move(work)] {
        try {
            post(work());
        } catch (const std::exception& error) {
            post([this, message = QString(error.what())] { Q_EMIT messages_.problem(message, ""); });
        }
    });
}

} // namespace boldscope::gui
