#pragma once

#include "gui/model/session.hpp"

#include <QMainWindow>

class QSplitter;

namespace boldscope::gui {

/// Fonts, colours and names. To be called once the application is made.
void styleApplication();

/// Puts the panels together.
class MainWindow : public QMainWindow {
public:
    MainWindow();
    ~MainWindow() override;

    Session& session() { return session_; }
    ViewState& view() { return view_; }
    /// Whether an analysis or a picture is still being made.
    bool busy() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void composePanels();
    bool mayLeave();

    Session session_;
    ViewState& view_ = session_.view;
    QSplitter* columns_;
    QSplitter* rows_;
    bool closesWhenWritten_ = false;
};

} // namespace boldscope::gui
