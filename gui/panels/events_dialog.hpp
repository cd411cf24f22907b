#pragma once

#include "gui/model/session.hpp"

class QWidget;

namespace boldscope::gui {

/// A table of each run's events. The map follows every edit, and the files are never changed.
void openEventsDialog(Session& session, QWidget* parent);

} // namespace boldscope::gui
