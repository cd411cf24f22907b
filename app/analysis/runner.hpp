#pragma once

#include "app/analysis/pipeline.hpp"

#include <condition_variable>
#include <deque>
#include <thread>

namespace boldscope {

/// Runs the pipeline on one worker thread, always for the newest request. All callbacks come from that thread.
class Runner {
public:
    struct Listener {
        std::function<void(Shared<Results>)> finished;
        /// `parameter` is the setting that cures it, or empty.
        std::function<void(const std::string& message, const std::string& parameter)> failed;
        std::function<void(const std::string& activity, double fraction)> progress;
        std::function<void(const NullDistribution&)> nullSoFar;
        std::function<void()> idle;
    };
    /// Other work for the pipeline's thread, such as an export.
    using Task = std::function<void(Pipeline&, const Monitor&)>;

    explicit Runner(Listener listener);
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    ~Runner();

    /// Replaces a request that still waits, and stops the running one if its current stage is now of no use.
    void submit(Request request);
    void enqueue(Task task);
    /// Stops what runs and drops what waits.
    void cancel();
    bool busy() const;

private:
    void work(const std::stop_token& closing);
    void perform(const Task& task, const std::optional<Settings>& settings, std::stop_source stop);

    Listener listener_;
    Pipeline pipeline_{Pipeline::Use::Repeatedly};
    mutable std::mutex mutex_;
    std::condition_variable_any wake_;
    std::optional<Request> waiting_;
    std::deque<Task> tasks_;
    std::stop_source stop_;
    bool working_ = false;
    std::jthread thread_;
};

} // namespace boldscope
