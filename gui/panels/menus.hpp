#pragma once

#include "gui/panels/panel.hpp"

class QMainWindow;

namespace boldscope::gui {

/// `mayLeave` asks about unsaved changes, and says whether to go on.
void addFileMenu(QMainWindow& window, Session& session, ViewState& view, const std::function<bool()>& mayLeave);
/// Edit, View, Go and Help, and the tool bar.
void addOtherMenus(QMainWindow& window, Session& session, ViewState& view);
/// Asks for a name, and returns whether one was given.
bool saveAnalysisAs(QWidget& window, Session& session, const ViewState& view);

} // namespace boldscope::gui
