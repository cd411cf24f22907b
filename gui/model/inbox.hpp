#pragma once

#include <QObject>
#include <deque>
#include <functional>
#include <mutex>

namespace boldscope::gui {

/// Runs what any thread posts, in order, on the thread that the inbox lives on.
/// It has a lock of ours, since a thread sanitizer cannot see through Qt's.
class Inbox : public QObject {
    Q_OBJECT
public:
    Inbox();
    void post(std::function<void()> action);
    bool empty() const;

Q_SIGNALS:
    void posted(QPrivateSignal);

private:
    void runOne();

    mutable std::mutex mutex_;
    std::deque<std::function<void()>> actions_;
};

} // namespace boldscope::gui
