#pragma once

#include "gui/panels/panel.hpp"

#include <QScrollArea>

class QFormLayout;
class QToolButton;

namespace boldscope::gui {

/// Every setting, by section. A problem shows under the control that cures it.
class AnalysisPanel : public QScrollArea {
public:
    explicit AnalysisPanel(Session& session);
    bool hasControlFor(const QString& parameter) const;

private:
    struct Row {
        const Parameter* parameter;
        QWidget* editor;
        QFormLayout* form;
        QToolButton* header;
    };

    QFormLayout* addSection(QBoxLayout& column, Section section, const QString& title, bool open);
    void addInputRows(QFormLayout& form);
    void showRelevantRows();
    void showProblem(const QString& message, const QString& parameter);
    const Row* rowFor(const QString& parameter) const;

    Session& session_;
    std::vector<Row> rows_;
    QLabel* problem_;
    QFormLayout* problemForm_ = nullptr;
};

} // namespace boldscope::gui
