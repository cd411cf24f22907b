#pragma once

#include <QObject>
#include <functional>
#include <string>

namespace boldscope::gui {

/// Turns the program's UTF-8 into Qt's text.
inline QString text(const std::string& utf8) { return QString::fromStdString(utf8); }

/// What any part of the window has to tell the user. The panels that show it need not know who said it.
class Messages : public QObject {
    Q_OBJECT
public:
    /// Runs an action, and reports anything that it throws as a problem.
    void reportingFailure(const std::function<void()>& action);

Q_SIGNALS:
    /// Something has gone wrong, and `parameter` names the setting that cures it, if one does. An empty message means
    /// that nothing is wrong any more.
    void problem(const QString& message, const QString& parameter);
    /// Something has happened that is worth a line for a moment.
    void notice(const QString& message);
    /// Some long work has got this far.
    void progressed(const QString& activity, double fraction);
};

} // namespace boldscope::gui
