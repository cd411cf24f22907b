#include "gui/views/vtk_widget.hpp"

#include <QPainter>
#include <QThread>
#include <future>

namespace boldscope::gui {

/// There is only one, since VTK's fonts and its table of OpenGL functions are global.
struct VtkWidget::DrawingThread {
    DrawingThread() {
        inbox.moveToThread(&thread);
        thread.start();
    }
    DrawingThread(const DrawingThread&) = delete;
    DrawingThread& operator=(const DrawingThread&) = delete;
    ~DrawingThread() {
        thread.quit();
        thread.wait();
    }

    static std::shared_ptr<DrawingThread> shared() {
        static std::weak_ptr<DrawingThread> running;
        auto one = running.expired() ? std::make_shared<DrawingThread>() : running.lock();
        running = one;
        return one;
    }

    QThread thread;
    Inbox inbox;
};

VtkWidget::VtkWidget(QWidget* parent) : QWidget(parent), thread_(DrawingThread::shared()) {
    setAttribute(Qt::WA_OpaquePaintEvent);
}

VtkWidget::~VtkWidget() { stopDrawing(); }

void VtkWidget::stopDrawing() {
    ++newestRequest_;
    const auto released = std::make_shared<std::promise<void>>();
    thread_->inbox.post([this, released] {
        canvas_.releaseContext();
        released->set_value();
    });
    released->get_future().wait();
}

void VtkWidget::ask(std::function<Action()> question) {
    ++unanswered_;
    thread_->inbox.post([this, question = std::move(question)] {
        answers_.post([this, answer = question()] {
            --unanswered_;
            if (answer) answer();
        });
    });
}

void VtkWidget::redraw(Action change, Action shown) {
    thread_->inbox.post([this, change = std::move(change), shown = std::move(shown)] {
        change();
        whenShown_ = shown;
    });
    requestedPixels_ = {};
    if (isVisible()) requestPicture();
}

void VtkWidget::requestPicture() {
    requestedPixels_ = size() * devicePixelRatioF();
    ask([this, number = ++newestRequest_, pixels = requestedPixels_, ratio = devicePixelRatioF()]() -> Action {
        if (number != newestRequest_) return {};
        return [this, picture = canvas_.render(pixels, ratio), shown = std::exchange(whenShown_, {})] {
            picture_ = picture;
            failed_ = picture.isNull();
            if (shown) shown();
            update();
            Q_EMIT pictureChanged();
        };
    });
}

void VtkWidget::paintEvent(QPaintEvent* /*event*/) {
    const QSize pixels = size() * devicePixelRatioF();
    if (requestedPixels_ != pixels) requestPicture();
    QPainter painter(this);
    if (picture_.size() != pixels) painter.fillRect(rect(), palette().base());
    painter.drawImage(0, 0, picture_);
    if (failed_)
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                         "This display has no OpenGL 3.2, which drawing needs");
}

} // namespace boldscope::gui
