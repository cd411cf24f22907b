#include "gui/views/vtk_widget.hpp"

#include <QPainter>

namespace boldscope::gui {
namespace {

/// There is only one, since VTK's fonts and its table of OpenGL functions are global.
std::shared_ptr<Worker> drawingThread() {
    static std::weak_ptr<Worker> running;
    auto one = running.expired() ? std::make_shared<Worker>() : running.lock();
    running = one;
    return one;
}

} // namespace

VtkWidget::VtkWidget(QWidget* parent) : QWidget(parent), thread_(drawingThread()) {
    setAttribute(Qt::WA_OpaquePaintEvent);
}

VtkWidget::~VtkWidget() { stopDrawing(); }

void VtkWidget::stopDrawing() {
    ++newestRequest_;
    thread_->post([this] { canvas_.releaseContext(); });
    thread_->finish();
}

void VtkWidget::ask(std::function<Action()> question) {
    ++unanswered_;
    thread_->post([this, question = std::move(question)] {
        answers_.post([this, answer = question()] {
            --unanswered_;
            if (answer) answer();
        });
    });
}

void VtkWidget::redraw(Action change, Action shown) {
    thread_->post([this, change = std::move(change), shown = std::move(shown)] {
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
