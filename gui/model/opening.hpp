#pragma once

#include "gui/model/session.hpp"

// What the window makes of files that are dropped on it or chosen.
namespace boldscope::gui {

/// Opens images, tables, a folder, a study or an analysis.json. What cannot be opened is reported as a problem.
void openFiles(Session& session, const QStringList& paths);
/// Says whether these would be added to the open analysis, as a T1 or a table is, and not replace it.
bool joinsOpenData(const QStringList& paths);
/// Returns saved settings in a form that the window can show. A realignment has no map, so its runs are analysed.
Settings withMap(Settings settings);
/// Opens a simulated run with these settings. The run is made on first use, and is kept in the user's cache.
void openDemo(Session& session, Settings settings);

} // namespace boldscope::gui
