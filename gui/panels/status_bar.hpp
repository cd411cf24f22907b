#pragma once

#include "gui/panels/panel.hpp"

#include <QStatusBar>

namespace boldscope::gui {

/// What lies under the cursor, the progress of the work with its Cancel, and the back end.
class StatusBar : public QStatusBar {
public:
    StatusBar(Session& session, ViewState& view);
};

} // namespace boldscope::gui
