#pragma once

#include "gui/panels/panel.hpp"

class QCompleter;
class QLineEdit;
class QListWidget;

namespace boldscope::gui {

/// The list of contrasts, and a line to type more in. One with semicolons is an F contrast.
class ContrastEditor : public QWidget {
public:
    explicit ContrastEditor(Session& session);

private:
    void refresh();
    void complete();
    void add();
    /// Returns the settings' lists without the contrast of that name.
    std::pair<Settings::List, Settings::List> without(const std::string& name) const;
    void store(const std::pair<Settings::List, Settings::List>& lists);

    Session& session_;
    QListWidget* list_;
    QLineEdit* line_;
    QCompleter* completer_;
};

} // namespace boldscope::gui
