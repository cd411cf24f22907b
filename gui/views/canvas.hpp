#pragma once

#include <QImage>
#include <QOffscreenSurface>
#include <memory>
#include <vtkSmartPointer.h>

class QOpenGLContext;
class vtkGenericOpenGLRenderWindow;
class vtkRenderer;

namespace boldscope::gui {

/// A VTK render window on a Qt 6 context, for which Debian's VTK has no module. It draws off screen.
/// The GUI thread makes and destroys it, and one other thread does all that lies between.
class Canvas {
public:
    Canvas();
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;
    ~Canvas();

    void addRenderer(vtkRenderer* renderer);
    /// Null without OpenGL 3.2.
    QImage render(QSize pixels, double pixelRatio);
    void releaseContext();

private:
    bool makeCurrent();

    QOffscreenSurface surface_;
    std::unique_ptr<QOpenGLContext> context_;
    vtkSmartPointer<vtkGenericOpenGLRenderWindow> window_;
};

} // namespace boldscope::gui
