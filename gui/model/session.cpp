#include "gui/model/session.hpp"

#include "compute/core/error.hpp"

namespace boldscope::gui {
namespace {

/// Changes of one control that follow each other this closely are one step to undo.
constexpr int gestureMs = 700;

} // namespace

Session::Session() {
    const auto finished = [this, scene = Scene()](const Shared<Results>& results) mutable {
        scene = sceneOf(*results, results->maps[0], scene);
        inbox_.post([this, results, scene] {
            results_ = results;
            scene_ = scene;
            const bool poorFit = results->anatomy && !results->anatomy->failure.empty();
            Q_EMIT problem(poorFit ? text(results->anatomy->failure) : "", "anat-start");
            Q_EMIT resultsChanged();
        });
    };
    runner_ = std::make_unique<Runner>(
        Runner::Listener{finished,
                         [this](const std::string& message, const std::string& parameter) {
                             inbox_.post([=, this] { Q_EMIT problem(text(message), text(parameter)); });
                         },
                         [this](const std::string& activity, double fraction) {
                             inbox_.post([=, this] { Q_EMIT progressed(text(activity), fraction); });
                         },
                         [this, sinceLast = Stopwatch()](const NullDistribution& null) mutable {
                             if (sinceLast.microseconds() < 50e3) return;
                             sinceLast = {};
                             inbox_.post([this, null] { Q_EMIT nullGrew(null.maxima, null.planned); });
                         },
                         [this] { inbox_.post([this] { Q_EMIT idle(); }); }});
}

Session::~Session() { runner_.reset(); }

void Session::guarded(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        Q_EMIT problem(error.what(), text(error.parameter()));
    } catch (const std::exception& error) {
        Q_EMIT problem(error.what(), "");
    }
}

Backend& Session::sideBackend() {
    if (results_ && sideBackend_->kind() != results_->backendKind) sideBackend_ = results_->makeBackend();
    return *sideBackend_;
}

void Session::recompute() {
    Q_EMIT settingsChanged();
    if (!settings_.inputs.empty()) runner_->submit({settings_, focus_});
}

void Session::start(Settings settings) {
    if (!settings_.inputs.empty()) past_.push_back(settings_);
    future_.clear();
    lastChanged_.clear();
    saved_ = settings_ = std::move(settings);
    recompute();
}

void Session::change(const Settings& next, const std::string& parameter) {
    if (next == settings_) return;
    if (parameter != lastChanged_ || sinceChange_.hasExpired(gestureMs)) past_.push_back(settings_);
    lastChanged_ = parameter;
    sinceChange_.start();
    future_.clear();
    settings_ = next;
    recompute();
}

void Session::set(const std::string& parameter, const Settings::List& values) {
    guarded([&] {
        Settings next = settings_;
        parameterNamed(parameter).write(next, values);
        if (parameter == "events") next.eventTables.clear();
        thresholdOf(next);
        change(next, parameter);
    });
}

void Session::setJob(Job job) {
    Settings next = settings_;
    next.job = job;
    change(next, "job");
}

void Session::show(const std::string& mapName) {
    if (std::exchange(focus_, mapName) != mapName) recompute();
}

void Session::travel(std::vector<Settings>& from, std::vector<Settings>& to) {
    if (from.empty()) return;
    to.push_back(std::exchange(settings_, from.back()));
    from.pop_back();
    lastChanged_.clear();
    recompute();
}

void Session::cancel() {
    runner_->cancel();
    // The controls go back to what the map on screen was made with.
    if (results_ && results_->settings != settings_) future_.push_back(std::exchange(settings_, results_->settings));
    Q_EMIT settingsChanged();
    Q_EMIT notice("Cancelled");
}

void Session::inBackground(std::function<std::function<void()>(Pipeline&, const Monitor&)> work) {
    runner_->enqueue([this, work = std::move(work)](Pipeline& pipeline, const Monitor& monitor) {
        inbox_.post(work(pipeline, monitor));
    });
}

void Session::aside(Lane lane, std::function<std::function<void()>()> work) {
    sideThreads_.at(static_cast<std::size_t>(lane)).post([this, work = std::move(work)] {
        try {
            inbox_.post(work());
        } catch (const std::exception& error) {
            inbox_.post([this, message = QString(error.what())] { Q_EMIT problem(message, ""); });
        }
    });
}

} // namespace boldscope::gui
