#pragma once

#include "gui/panels/panel.hpp"

namespace boldscope::gui {

/// The control that suits a parameter. It follows the settings and changes them, and has the parameter's name.
QWidget* editorFor(Session& session, const Parameter& parameter);

} // namespace boldscope::gui
