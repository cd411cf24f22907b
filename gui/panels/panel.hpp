#pragma once

#include "gui/model/session.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QTimer>

namespace boldscope::gui {

/// A part of the window that follows the results. It refreshes only while it shows, and only once changes pause, so
/// that it never holds up the slices.
class Panel : public QWidget {
public:
    enum Follows { ResultsOnly, CursorToo };
    Panel(Session& session, ViewState& view, Follows follows);

protected:
    /// Only called when there are results.
    virtual void refresh(const Analysis& analysis, const ThresholdedMap& shown) = 0;
    void invalidate();
    void showEvent(QShowEvent* event) override;

    Session& session_;
    ViewState& view_;

private:
    QTimer pause_;
};

/// A tight row or column of widgets and layouts, each with its stretch.
QBoxLayout* stack(Qt::Orientation orientation, std::initializer_list<std::pair<QObject*, int>> items, int margin = 0);
/// A label that wraps, and never takes users' text for markup.
QLabel* plainLabel(const char* role = "");
/// A tooltip in which text stays text.
inline QString tip(const QString& words) { return "<qt>" + words.toHtmlEscaped() + "</qt>"; }

} // namespace boldscope::gui
