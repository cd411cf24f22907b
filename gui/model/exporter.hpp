#pragma once

#include "gui/model/document.hpp"
#include "gui/model/tasks.hpp"

namespace boldscope::gui {

/// Writes what is on screen to files, off the GUI thread. That is so also while a control holds a value that was
/// refused. Each method does nothing while there is no analysis, and reports a failure as a problem.
class Exporter : public QObject {
    Q_OBJECT
public:
    Exporter(Messages& messages, Document& document, Tasks& tasks)
        : messages_(messages), document_(document), tasks_(tasks) {}

    /// Writes all maps and tables, with the report. It refuses if an input has changed since the map on screen was
    /// made.
    void exportTo(const Path& folder, const std::string& view);
    /// Writes an analysis.json.
    void save(const Path& file, const std::string& view);
    /// Writes one file, unless it is an input. `make` runs on another thread.
    void write(const Path& file, std::function<std::string()> make);
    /// Says whether any of these has yet to end.
    bool writing() const { return writes_ > 0; }

Q_SIGNALS:
    /// One of them has ended. If not `whole`, it failed or was cancelled.
    void writeEnded(bool whole);

private:
    /// The write counts as under way while the returned flag lives. Whoever finishes it sets the flag.
    std::shared_ptr<bool> beginWrite(const Path& path);
    void writeFile(const Path& file, std::function<std::string()> make, Tasks::Sequel sequel);

    Messages& messages_;
    Document& document_;
    Tasks& tasks_;
    int writes_ = 0;
};

} // namespace boldscope::gui
