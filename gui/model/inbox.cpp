#include "gui/model/inbox.hpp"

namespace boldscope::gui {

Inbox::Inbox() { connect(this, &Inbox::posted, this, &Inbox::runOne, Qt::QueuedConnection); }

void Inbox::post(std::function<void()> action) {
    const std::scoped_lock lock(mutex_);
    actions_.push_back(std::move(action));
    Q_EMIT posted(QPrivateSignal());
}

bool Inbox::empty() const {
    const std::scoped_lock lock(mutex_);
    return actions_.empty();
}

void Inbox::runOne() {
    std::unique_lock lock(mutex_);
    const auto action = std::move(actions_.front());
    actions_.pop_front();
    lock.unlock();
    action();
}

} // namespace boldscope::gui
