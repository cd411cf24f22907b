#include "app/analysis/runner.hpp"

#include "compute/core/error.hpp"

#include <tbb/task_arena.h>

namespace boldscope {
namespace {

/// A quick refit is left to finish, or a slider that keeps moving would never see a map.
constexpr double patienceUs = 400e3;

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
}

bool Runner::busy() const {
    const std::scoped_lock lock(mutex_);
    return working_ || waiting_ || !tasks_.empty();
}

void Runner::work(const std::stop_token& closing) {
    std::unique_lock lock(mutex_);
    while (wake_.wait(lock, closing, [&] { return waiting_ || !tasks_.empty(); })) {
        Task task;
        std::optional<Settings> settings;
        if (waiting_) {
            settings = waiting_->settings;
            task = [this, request = *waiting_](Pipeline& pipeline, const Monitor& monitor) {
                listener_.finished(std::make_shared<const Results>(pipeline.run(request, monitor)));
            };
            waiting_.reset();
        } else {
            task = std::move(tasks_.front());
            tasks_.pop_front();
        }
        const std::stop_source stop = stop_ = {};
        working_ = true;
        lock.unlock();
        perform(task, settings, stop);
        lock.lock();
        working_ = false;
        if (!waiting_ && tasks_.empty()) listener_.idle();
    }
}

void Runner::perform(const Task& task, const std::optional<Settings>& settings, std::stop_source stop) {
    const Stopwatch age;
    double reportedUs = settings ? 0 : -patienceUs; // a quick refit shows no progress, which would only flicker
    const auto progress = [&](Stage stage, double fraction) {
        if (age.microseconds() - reportedUs < 30e3) return;
        reportedUs = age.microseconds();
        listener_.progress(nameOf(stage), fraction);
        const std::scoped_lock lock(mutex_);
        if (!settings || !waiting_ || reportedUs < patienceUs) return;
        if (const auto change = firstChange(*settings, waiting_->settings); change && *change <= stage)
            stop.request_stop();
    };
    try {
        // A task's null distributions are not those of the map on screen.
        task(pipeline_, {stop.get_token(), progress, settings ? listener_.nullSoFar : nullptr});
    } catch (const Cancelled&) {
        return;
    } catch (const InputError& error) {
        listener_.failed(error.what(), error.parameter());
    } catch (const std::exception& error) {
        listener_.failed(error.what(), "");
    }
}

} // namespace boldscope
