#pragma once

#include "gui/model/exporter.hpp"
#include "gui/model/view_state.hpp"

namespace boldscope::gui {

/// The models of one window, wired together: whenever the document or what is visible changes, an analysis is asked
/// for.
class Session : public QObject {
    Q_OBJECT
public:
    Session();

    Messages messages;
    Document document{messages};
    Tasks tasks{messages};
    Exporter exporter{messages, document, tasks};
    ViewState view{messages, tasks};

    /// Returns the settings that the controls show.
    const Settings& settings() const { return document.settings(); }
    /// Returns the analysis on screen, or null.
    const Shared<Analysis>& analysis() const { return tasks.analysis(); }
    /// Returns a part of that analysis, or null if there is no analysis or it has no such part.
    template <class Part> const Part* part() const { return analysis() ? analysis()->part<Part>() : nullptr; }
    /// Returns the map on screen, or null.
    const ThresholdedMap* shown() const { return view.shown(); }
    /// Says whether there is an analysis whose settings have changed since they were opened or saved.
    bool unsaved() const { return analysis() && document.unsaved(); }
    /// Stops the work that runs, and sets the controls back to what the map on screen was made with.
    void cancel();

Q_SIGNALS:
    /// These files have been opened.
    void opened(const QStringList& paths);

private:
    void requestAnalysis();
};

} // namespace boldscope::gui
