#include "gui/panels/form.hpp"

#include <QLabel>

namespace boldscope::gui {

Form::Form() {
    setColumnStretch(1, 1);
    setVerticalSpacing(3);
}

void Form::addRow(const QString& label, QWidget* control) {
    const int row = rowCount() + 1; // the one between stays free for a note
    if (label.isEmpty()) {
        addWidget(control, row, 0, 1, 2);
        return;
    }
    auto* name = new QLabel(label);
    name->setBuddy(control);
    addWidget(name, row, 0);
    addWidget(control, row, 1);
}

int Form::rowOf(QWidget* control) const {
    int row = 0;
    int unused = 0;
    getItemPosition(indexOf(control), &row, &unused, &unused, &unused);
    return row;
}

void Form::setRowVisible(QWidget* control, bool visible) {
    for (QWidget* widget : {itemAtPosition(rowOf(control), 0)->widget(), control}) widget->setVisible(visible);
}

void Form::placeUnder(QWidget* control, QWidget* note) {
    note->setParent(nullptr); // which takes it out of the layout that it was in
    addWidget(note, rowOf(control) + 1, 0, 1, 2);
}

} // namespace boldscope::gui
