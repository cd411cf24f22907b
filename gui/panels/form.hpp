#pragma once

#include <QGridLayout>

namespace boldscope::gui {

/// Labelled controls whose rows can be hidden. Qt 6.4's QFormLayout writes out of bounds once it has hidden rows.
class Form : public QGridLayout {
public:
    Form();
    /// Without a label, the control takes the whole width.
    void addRow(const QString& label, QWidget* control);
    void setRowVisible(QWidget* control, bool visible);
    void placeUnder(QWidget* control, QWidget* note);

private:
    int rowOf(QWidget* control) const;
};

} // namespace boldscope::gui
