#include "gui/panels/timeline.hpp"

#include <QPainter>
#include <fmt/core.h>

namespace boldscope::gui {

QColor colourOf(Activity activity) {
    constexpr std::array<QRgb, 5> colours{0x2FC39B, 0xE69F00, 0xCC79A7, 0x39414F, 0x39414F};
    return colours.at(static_cast<std::size_t>(activity));
}

std::string durationText(double microseconds) {
    if (microseconds >= 999.5e3) return fmt::format("{:.2f} s", microseconds / 1e6);
    return microseconds >= 999.5 ? fmt::format("{:.3g} ms", microseconds / 1e3)
                                 : fmt::format("{:.3g} µs", microseconds);
}

Timeline::Timeline() {
    setFixedHeight(34);
    setToolTip("The last analysis from start to end: steps above; kernels (green), transfers (orange) and files "
               "(pink) below");
}

void Timeline::display(std::vector<Timing> timings, double totalUs) {
    timings_ = std::move(timings);
    totalUs_ = totalUs;
    update();
}

void Timeline::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    for (const Timing& timing : timings_) {
        const bool isStep = timing.activity >= Activity::Step;
        const QRectF bar(timing.startUs / totalUs_ * width(), isStep ? 0 : 20,
                         std::max(timing.durationUs / totalUs_ * width() - (isStep ? 1 : 0), 0.5), isStep ? 18 : 14);
        painter.fillRect(bar, colourOf(timing.activity));
        const QString name = QString::fromStdString(timing.name);
        if (isStep && painter.fontMetrics().horizontalAdvance(name) < bar.width())
            painter.drawText(bar, Qt::AlignCenter, name);
    }
}

} // namespace boldscope::gui
