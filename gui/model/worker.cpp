#include "gui/model/worker.hpp"

#include <future>
#include <utility>

namespace boldscope::gui {

Worker::Worker() {
    inbox_.moveToThread(&thread_);
    thread_.start();
}

Worker::~Worker() {
    finish();
    thread_.quit();
    thread_.wait();
}

void Worker::post(std::function<void()> action) {
    ++unfinished_;
    inbox_.post([this, action = std::move(action)]() mutable {
        std::exchange(action, {})(); // what it holds is released before it counts as done
        --unfinished_;
    });
}

void Worker::finish() {
    const auto reached = std::make_shared<std::promise<void>>();
    const std::future<void> signal = reached->get_future();
    inbox_.post([reached] { reached->set_value(); });
    signal.wait();
}

} // namespace boldscope::gui
