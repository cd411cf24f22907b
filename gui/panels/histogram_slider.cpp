#include "gui/panels/histogram_slider.hpp"

#include "compute/core/linear_algebra.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

namespace boldscope::gui {

HistogramSlider::HistogramSlider() {
    setObjectName("histogram");
    setAccessibleName("Threshold slider");
    setToolTip("Drag, or use the arrow keys, to move the threshold");
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::SplitHCursor);
    setMinimumSize(160, 46);
}

void HistogramSlider::display(std::span<const float> values, double handle, bool mirrored, const QString& caption) {
    const auto [least, most] = rangeOf(values);
    high_ = 1.05 * std::max({-least, most, 1e-6F});
    low_ = mirrored ? -high_ : 0;
    counts_.fill(0);
    const double binsPerUnit = static_cast<double>(counts_.size()) / (high_ - low_);
    for (const float value : values) {
        if (value >= low_) ++counts_[static_cast<std::size_t>((value - low_) * binsPerUnit)];
    }
    handle_ = handle;
    mirrored_ = mirrored;
    caption_ = caption;
    update();
}

void HistogramSlider::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    // Counts are on a log scale, or the tails that matter would not show.
    const double tallest = std::log1p(std::max(1, std::ranges::max(counts_)));
    const double binWidth = width() / static_cast<double>(counts_.size());
    for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
        const double left = static_cast<double>(bin) * binWidth;
        const double value = valueAt(left + binWidth / 2);
        const double barHeight = (height() - 6) * std::log1p(counts_.at(bin)) / tallest;
        const QColor beyond = value > 0 ? QColor(245, 150, 40) : QColor(70, 160, 240);
        painter.fillRect(QRectF(left, height() - barHeight, binWidth, barHeight),
                         std::abs(value) > handle_ ? beyond : QColor(72, 78, 90));
    }
    for (const double side : {1.0, mirrored_ ? -1.0 : 1.0}) {
        const double x = (std::clamp(side * handle_, low_, high_) - low_) / (high_ - low_) * (width() - 2);
        painter.fillRect(QRectF(x, 0, 2, height()), hasFocus() ? palette().highlight().color().lighter() : Qt::white);
    }
    painter.setPen(palette().placeholderText().color());
    painter.drawText(rect().adjusted(4, 1, -4, 0), Qt::AlignTop | Qt::AlignLeft, mirrored_ ? caption_ : "");
    painter.drawText(rect().adjusted(4, 1, -4, 0), Qt::AlignTop | Qt::AlignRight, mirrored_ ? "" : caption_);
}

void HistogramSlider::mouseMoveEvent(QMouseEvent* event) {
    const double value = std::clamp(valueAt(event->position().x()), low_, high_);
    Q_EMIT dragged(std::abs(value));
}

void HistogramSlider::keyPressEvent(QKeyEvent* event) {
    const int direction = int{event->key() == Qt::Key_Right} - int{event->key() == Qt::Key_Left};
    if (direction == 0) QWidget::keyPressEvent(event);
    else Q_EMIT dragged(std::max(0.0, std::min(handle_, high_) + direction * high_ / 60));
}

} // namespace boldscope::gui
