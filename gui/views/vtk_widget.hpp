#pragma once

#include "gui/model/worker.hpp"
#include "gui/views/canvas.hpp"

#include <QWidget>
#include <atomic>

namespace boldscope::gui {

/// Shows what VTK draws on a thread that all such widgets share, so that a heavy scene or a shader being compiled
/// never holds up input. Once the constructor has ended, only that thread may touch the widget's VTK objects.
class VtkWidget : public QWidget {
    Q_OBJECT
public:
    explicit VtkWidget(QWidget* parent = nullptr);
    ~VtkWidget() override;

    /// Whether something that was asked for has yet to arrive.
    virtual bool drawing() const { return unanswered_ > 0; }

Q_SIGNALS:
    void pictureChanged();

protected:
    using Action = std::function<void()>;

    void addRenderer(vtkRenderer* renderer) { canvas_.addRenderer(renderer); }
    /// Runs `change` on the drawing thread, and draws. `shown` runs here with the picture, unless a newer one does.
    void redraw(Action change, Action shown = {});
    /// Runs `question` on the drawing thread, and then what it returns on this one.
    void ask(std::function<Action()> question);
    /// For a subclass's destructor, since the drawing thread may be using its members.
    void stopDrawing();
    void paintEvent(QPaintEvent* event) override;

private:
    void requestPicture();

    std::shared_ptr<Worker> thread_;
    Inbox answers_;
    int unanswered_ = 0;
    Canvas canvas_;
    std::atomic<int> newestRequest_ = 0;
    QSize requestedPixels_; ///< invalid if the scene has changed since
    Action whenShown_;      ///< the drawing thread's
    QImage picture_;
    bool failed_ = false;
};

} // namespace boldscope::gui
