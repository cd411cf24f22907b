#pragma once

#include "gui/panels/panel.hpp"

class QComboBox;
class QLineEdit;

namespace boldscope::gui {

class HistogramSlider;

/// The threshold's method, level and sides. Under a permutation method the slider sits on the null distribution.
class ThresholdBar : public QWidget {
public:
    explicit ThresholdBar(Session& session);

private:
    Criterion criterion() const;
    void showSettings();
    void showResults();
    void chooseMethod(int index);
    void dragTo(double value);

    Session& session_;
    HistogramSlider* slider_;
    QComboBox* method_;
    QLineEdit* level_;
    bool showsUnfinishedNull_ = false;
};

} // namespace boldscope::gui
