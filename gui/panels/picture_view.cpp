#include "gui/panels/picture_view.hpp"

#include "gui/views/figure.hpp"

#include <QMouseEvent>
#include <QPainter>

namespace boldscope::gui {

PictureView::PictureView(int leftMargin) : leftMargin_(leftMargin) { setMinimumSize(leftMargin + 60, 50); }

void PictureView::display(Picture picture, QStringList labels, QString caption) {
    picture_ = std::move(picture);
    labels_ = std::move(labels);
    caption_ = std::move(caption);
    update();
}

QRect PictureView::area() const { return rect().adjusted(leftMargin_, 6, -8, -18); }

void PictureView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.drawImage(area(), imageOf(picture_));
    QFont small = font();
    small.setPixelSize(10);
    painter.setFont(small);
    painter.setPen(palette().placeholderText().color());
    painter.drawText(QRect(area().left(), area().bottom(), area().width(), 18), Qt::AlignCenter, caption_);
    double free = 0;
    for (int row = 0; row < labels_.size(); ++row) {
        const double middle = area().top() + area().height() * (row + 0.5) / static_cast<double>(labels_.size());
        if (middle < free) continue;
        free = middle + 9;
        painter.drawText(QRectF(0, middle - 7, leftMargin_ - 4, 14), Qt::AlignRight | Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(labels_[row], Qt::ElideMiddle, leftMargin_ - 6));
    }
}

void PictureView::mousePressEvent(QMouseEvent* event) {
    if (area().contains(event->pos()))
        Q_EMIT clicked((event->pos().x() - area().left()) * picture_.width / area().width());
}

} // namespace boldscope::gui
