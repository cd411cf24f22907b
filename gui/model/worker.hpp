#pragma once

#include "gui/model/inbox.hpp"

#include <QThread>
#include <atomic>

namespace boldscope::gui {

/// A thread that runs what it is given, in order. All of that is done before the worker is gone.
class Worker {
public:
    Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    void post(std::function<void()> action);
    bool busy() const { return unfinished_ > 0; }
    /// Waits for all that has been posted.
    void finish();

private:
    QThread thread_;
    Inbox inbox_;
    std::atomic<int> unfinished_ = 0;
};

} // namespace boldscope::gui
