#pragma once

#include "compute/core/timing.hpp"

#include <QWidget>

namespace boldscope::gui {

QColor colourOf(Activity activity);
/// With a unit that suits its size.
std::string durationText(double microseconds);

/// One analysis from start to end: its stages above, and its kernels and transfers below.
class Timeline : public QWidget {
public:
    Timeline();
    void display(std::vector<Timing> timings, double totalUs);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<Timing> timings_;
    double totalUs_ = 1;
};

} // namespace boldscope::gui
