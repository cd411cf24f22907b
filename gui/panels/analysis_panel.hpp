#pragma once

#include "gui/panels/form.hpp"
#include "gui/panels/panel.hpp"

#include <QScrollArea>

class QToolButton;

namespace boldscope::gui {

/// Every setting, by section. A problem shows under the control that cures it.
class AnalysisPanel : public QScrollArea {
public:
    explicit AnalysisPanel(Session& session);
    /// Says whether a parameter has a control that shows.
    bool hasControlFor(const QString& parameter) const;
    /// Unfolds that control, scrolls to it and gives it the focus. Returns false if there is none.
    bool reveal(const QString& parameter);

private:
    struct Row {
        const Parameter* parameter;
        QWidget* editor;
        Form* form;
        QToolButton* header;
    };

    void addSection(QBoxLayout& column, Section section, const QString& title, bool open);
    void addInputRows(Form& form);
    void showRelevantRows();
    void showProblem(const QString& message, const QString& parameter);
    const Row* rowFor(const QString& parameter) const;

    Session& session_;
    std::vector<Row> rows_;
    QLabel* problem_;
};

} // namespace boldscope::gui
