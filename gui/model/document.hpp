#pragma once

#include "app/study/study.hpp"
#include "app/workflows/catalogue.hpp"
#include "gui/model/messages.hpp"

#include <QElapsedTimer>

namespace boldscope::gui {

/// The settings that the user is editing, with their history. It computes nothing.
class Document : public QObject {
    Q_OBJECT
public:
    explicit Document(Messages& messages) : messages_(messages) {}

    /// Returns the settings as the controls show them. The map on screen may still be that of earlier ones.
    const Settings& settings() const { return settings_; }
    /// Begins on other data, with nothing to save yet.
    void start(Settings settings);
    /// Sets a parameter from typed values. A value that it refuses is reported as a problem, and changes nothing.
    void set(const std::string& parameter, const Settings::List& values);
    /// Treats the same inputs by another workflow.
    void setWorkflow(const Workflow& workflow);
    /// Takes settings that name further files. It counts as a change even if they were named already, since the user
    /// has dropped them again for a reason.
    void addFiles(const Settings& next);

    /// These step through the history.
    void undo() { travel(past_, future_); }
    void redo() { travel(future_, past_); }
    bool canUndo() const { return !past_.empty(); }
    bool canRedo() const { return !future_.empty(); }
    /// Goes back to settings whose analysis is at hand, without asking for a new one. Redo returns to the present ones.
    void revertTo(const Settings& settings);

    /// Says whether the settings differ from those that were opened or last saved.
    bool unsaved() const { return settings_ != saved_; }
    /// Notes that these settings have been saved.
    void markSaved(const Settings& settings) { saved_ = settings; }

    /// Returns the units of the study that was opened last.
    const std::vector<StudyUnit>& study() const { return study_; }
    /// Returns which of them is open, or −1 if none is. It follows from the settings, so undo cannot put it out of
    /// step.
    int openUnit() const;
    /// Begins on the first unit of a study, with `common` for all that is not its own.
    void startStudy(std::vector<StudyUnit> units, const Settings& common);
    /// Goes to another unit with the present settings. It does nothing for an index that has none.
    void goToUnit(int index);

Q_SIGNALS:
    /// The controls should show the settings anew.
    void settingsChanged();
    /// An analysis of the settings is wanted.
    void edited();

private:
    void change(const Settings& next, const std::string& control);
    void travel(std::vector<Settings>& from, std::vector<Settings>& to);
    void startUnit(const StudyUnit& unit, Settings common);
    void announce();

    Messages& messages_;
    Settings settings_;
    Settings saved_;
    std::vector<Settings> past_;
    std::vector<Settings> future_;
    std::string lastControl_;
    QElapsedTimer sinceChange_;
    std::vector<StudyUnit> study_;
};

} // namespace boldscope::gui
