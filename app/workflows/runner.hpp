#pragma once

#include "app/workflows/workflow.hpp"

#include <condition_variable>
#include <deque>
#include <thread>

namespace boldscope {

/// Keeps an analysis up to date on a thread of its own. It always works for the newest request, and runs that again
/// whenever one of its files changes. All callbacks come from that thread, or from its helpers while it waits.
class Runner {
public:
    /// Hears what happens. Every member must be set.
    struct Listener {
        std::function<void(Shared<Analysis>)> finished;
        /// `parameter` is the setting that cures the failure, or is empty.
        std::function<void(const std::string& message, const std::string& parameter)> failed;
        std::function<void(const std::string& step, double fraction)> progress;
        std::function<void(const std::any&)> interim;
        std::function<void(const Path&)> fileChanged;
        std::function<void()> idle;
    };
    /// Other work that needs the executor, such as an export.
    using Task = std::function<void(Executor&, const Monitor&)>;

    explicit Runner(Listener listener);
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    ~Runner();

    /// Replaces a request that still waits. One that has run for a while is stopped, unless the new one needs the step
    /// that it is in.
    void submit(Request request);
    /// Runs a task once no request waits.
    void enqueue(Task task);
    /// Stops what runs and drops what waits. The last request that finished is then the one that is kept up to date.
    void cancel();
    /// Says whether anything runs or waits.
    bool busy() const;

private:
    /// A request with the files that it depends on.
    struct Watch {
        Request request;
        Shared<Sources> sources;
        bool afterCancel = false; ///< If so, a change that has happened already is one that the user has called off.
    };

    void work(const std::stop_token& closing);
    void runRequest(const Request& request, std::stop_source stop);
    void runTask(const Task& task, const std::stop_source& stop);
    void reportingFailure(const std::function<void()>& work) const;
    bool isSuperseded(const Request& running);
    void lookAtFiles();

    Listener listener_;
    Executor executor_{Budget::forThisMachine()};
    mutable std::mutex mutex_;
    std::condition_variable_any wake_;
    std::optional<Request> waiting_;
    std::deque<Task> tasks_;
    std::optional<Watch> watched_;
    std::optional<Watch> lastFinished_;
    std::stop_source stop_;
    bool working_ = false;
    std::jthread thread_;
};

} // namespace boldscope
