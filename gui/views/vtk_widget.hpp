#pragma once

#include <QImage>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QWidget>
#include <vtkSmartPointer.h>

class vtkGenericOpenGLRenderWindow;
class vtkRenderer;

namespace boldscope::gui {

/// A VTK render window inside Qt 6, for which Debian's VTK has no module. Input stays with Qt.
/// It renders off screen and paints the picture: one QOpenGLWidget would have the whole window composed and sent anew
/// for every change in any part of it, which takes 10 to 16 ms on a remote or software display.
class VtkWidget : public QWidget {
public:
    explicit VtkWidget(QWidget* parent = nullptr);
    ~VtkWidget() override;

protected:
    void addRenderer(vtkRenderer* renderer);
    /// To be called when the scene has changed.
    void redraw();
    void paintEvent(QPaintEvent* event) override;

private:
    bool makeCurrent();
    void renderPicture(QSize pixels);

    QOffscreenSurface surface_;
    QOpenGLContext context_;
    vtkSmartPointer<vtkGenericOpenGLRenderWindow> window_;
    QImage picture_;
    bool stale_ = true;
};

} // namespace boldscope::gui
