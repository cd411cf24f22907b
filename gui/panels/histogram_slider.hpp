#pragma once

#include <QWidget>
#include <span>

namespace boldscope::gui {

/// A histogram with a handle on it.
class HistogramSlider : public QWidget {
    Q_OBJECT
public:
    HistogramSlider();
    /// With `mirrored`, the axis runs both ways from 0 and the handle stands on both sides.
    void display(std::span<const float> values, double handle, bool mirrored, const QString& caption);

Q_SIGNALS:
    /// The handle's distance from 0.
    void dragged(double value);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    double valueAt(double x) const { return low_ + (high_ - low_) * x / width(); }

    std::array<int, 120> counts_{};
    double low_ = 0;
    double high_ = 1;
    double handle_ = INFINITY;
    bool mirrored_ = false;
    QString caption_;
};

} // namespace boldscope::gui
