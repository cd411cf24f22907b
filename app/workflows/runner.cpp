#include "app/workflows/runner.hpp"

#include "app/workflows/catalogue.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

/// A quick refit is left to finish, or a slider that keeps moving would never see a map.
constexpr double patienceUs = 400e3;
/// Progress is passed on no more often than this. A quick refit then shows none, which would only flicker.
constexpr double reportEveryUs = 30e3;
/// Files are looked at, and not left to inotify, because that hears nothing of writes from other machines to a server.
constexpr std::chrono::milliseconds lookEvery{250};

} // namespace

Runner::Runner(Listener listener)
    : listener_(std::move(listener)), thread_([this](const std::stop_token& closing) { work(closing); }) {}

Runner::~Runner() { cancel(); }

void Runner::submit(Request request) {
    const std::scoped_lock lock(mutex_);
    waiting_ = std::move(request);
    wake_.notify_one();
}

void Runner::enqueue(Task task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    wake_.notify_one();
}

void Runner::cancel() {
    const std::scoped_lock lock(mutex_);
    waiting_.reset();
    tasks_.clear();
    stop_.request_stop();
    watched_ = lastFinished_;
    if (watched_) watched_->afterCancel = true;
}

bool Runner::busy() const {
    const std::scoped_lock lock(mutex_);
    return working_ || waiting_ || !tasks_.empty();
}

void Runner::work(const std::stop_token& closing) {
    while (!closing.stop_requested()) {
        std::unique_lock lock(mutex_);
        if (!wake_.wait_for(lock, closing, lookEvery, [&] { return waiting_ || !tasks_.empty(); })) {
            lock.unlock();
            lookAtFiles();
            continue;
        }
        const auto request = std::exchange(waiting_, std::nullopt);
        const Task task = request ? Task() : std::move(tasks_.front());
        if (!request) tasks_.pop_front();
        const std::stop_source stop = stop_ = {};
        working_ = true;
        lock.unlock();
        if (request) runRequest(*request, stop);
        else runTask(task, stop);
        lock.lock();
        working_ = false;
        if (!waiting_ && tasks_.empty()) listener_.idle();
    }
}

void Runner::runRequest(const Request& request, std::stop_source stop) {
    const Stopwatch age;
    double reportedUs = 0;
    const auto progress = [&](const std::string& step, double fraction) {
        if (age.microseconds() - reportedUs < reportEveryUs) return;
        listener_.progress(step, fraction);
        if (age.microseconds() > patienceUs && isSuperseded(request)) stop.request_stop();
        reportedUs = age.microseconds();
    };
    Shared<Analysis> analysis;
    reportingFailure([&] {
        analysis =
            analyse(executor_, request, {.stop = stop.get_token(), .progress = progress, .interim = listener_.interim});
        listener_.finished(analysis);
    });
    // A request that failed is watched too, since it is often a file that is at fault.
    const std::scoped_lock lock(mutex_);
    if (analysis || !stop.stop_requested()) watched_ = {.request = request, .sources = executor_.latestSources()};
    if (analysis) lastFinished_ = watched_;
}

void Runner::runTask(const Task& task, const std::stop_source& stop) {
    std::optional<Stopwatch> sinceReport;
    const auto progress = [&](const std::string& step, double fraction) {
        if (sinceReport && sinceReport->microseconds() < reportEveryUs) return;
        sinceReport.emplace();
        listener_.progress(step, fraction);
    };
    // A task's interim results are not those of the map on screen, so they are not passed on.
    reportingFailure([&] { task(executor_, {.stop = stop.get_token(), .progress = progress}); });
}

void Runner::reportingFailure(const std::function<void()>& work) const {
    try {
        work();
    } catch (const Cancelled&) {
        return;
    } catch (const InputError& error) {
        listener_.failed(error.what(), error.parameter());
    } catch (const std::exception& error) {
        listener_.failed(error.what(), "");
    }
}

bool Runner::isSuperseded(const Request& running) {
    const bool filesChanged = executor_.latestSources()->firstChange().has_value();
    std::unique_lock lock(mutex_);
    if (filesChanged && !waiting_ && !stop_.stop_requested()) waiting_ = running;
    if (!waiting_) return false;
    Request next = *waiting_;
    lock.unlock();
    const Workflow& workflow = workflowOf(next.settings);
    next.settings = workflow.restricted(next.settings);
    return !executor_.wouldWaitForRunningStep([&](Executor& rehearsal) { workflow.wire(rehearsal, next); });
}

void Runner::lookAtFiles() {
    std::unique_lock lock(mutex_);
    const Shared<Sources> sources = watched_ ? watched_->sources : nullptr;
    lock.unlock();
    const auto changed = sources ? sources->firstChange() : std::nullopt;
    lock.lock();
    if (!watched_ || watched_->sources != sources || waiting_) return;
    const bool calledOff = std::exchange(watched_->afterCancel, false);
    if (!changed) return;
    if (calledOff) {
        listener_.failed(changed->string() + " has changed since this map was made; open it again to make the new one",
                         "");
    } else {
        waiting_ = watched_->request;
        listener_.fileChanged(*changed);
    }
    watched_.reset();
}

} // namespace boldscope
