#pragma once

#include "gui/views/slice_view.hpp"
#include "gui/window/main_window.hpp"

#include <QTest>

namespace boldscope::gui {

/// Works a window as a user does, through mouse and key events.
class Driver {
public:
    Driver();

    MainWindow& window() { return *window_; }
    Session& session() { return window_->session(); }
    ViewState& view() { return window_->view(); }
    SliceView& slices() { return *static_cast<SliceView*>(find("slices")); }
    template <class Widget = QWidget> Widget* find(const QString& name) {
        auto* found = window_->findChild<Widget*>(name);
        if (found == nullptr) throw std::runtime_error("no widget is named " + name.toStdString());
        return found;
    }

    /// Waits until the work has ended, and then for panels that follow it.
    void settle(int pauseMs = 0);
    void drop(const std::string& path);
    void type(const QString& control, const QString& words);
    void chooseTab(const QString& group, int index);
    /// Presses the keys, and gives the file dialog that they open this name.
    void pressAndName(const QKeySequence& keys, const std::string& path);
    /// Where a point of the world is drawn in the pane of an axis, in the slice view's coordinates.
    QPoint onScreen(const Point& world, int axis);

private:
    std::unique_ptr<MainWindow> window_ = std::make_unique<MainWindow>();
};

/// Runs `body` in an application that keeps no settings.
int withApplication(int count, char** arguments, const std::function<int()>& body);

} // namespace boldscope::gui
