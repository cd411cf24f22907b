#include "gui/panels/panel.hpp"

namespace boldscope::gui {

Panel::Panel(Session& session, ViewState& view, Follows follows) : session_(session), view_(view) {
    pause_.setSingleShot(true);
    pause_.setInterval(60);
    connect(&pause_, &QTimer::timeout, this, [this] {
        const Shared<Analysis> analysis = session_.analysis();
        if (isVisible() && analysis) refresh(*analysis, *session_.shown());
    });
    connect(&session.tasks, &Tasks::analysisChanged, this, &Panel::invalidate);
    if (follows == CursorToo) connect(&view, &ViewState::cursorMoved, this, &Panel::invalidate);
}

void Panel::invalidate() { pause_.start(); }

void Panel::showEvent(QShowEvent* /*event*/) { invalidate(); }

QBoxLayout* stack(Qt::Orientation orientation, std::initializer_list<std::pair<QObject*, int>> items, int margin) {
    auto* box = new QBoxLayout(orientation == Qt::Horizontal ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    box->setContentsMargins(margin, margin, margin, margin);
    box->setSpacing(4);
    for (const auto& [item, stretch] : items) {
        if (item == nullptr) box->addStretch(stretch);
        else if (item->isWidgetType()) box->addWidget(static_cast<QWidget*>(item), stretch);
        else box->addLayout(static_cast<QLayout*>(item), stretch);
    }
    return box;
}

QLabel* plainLabel(const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setProperty("role", role);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setMinimumWidth(1);
    return label;
}

} // namespace boldscope::gui
