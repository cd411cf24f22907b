#pragma once

#include <QOpenGLWidget>
#include <vtkSmartPointer.h>

class vtkGenericOpenGLRenderWindow;
class vtkRenderer;

namespace boldscope::gui {

/// A VTK render window inside Qt 6, for which Debian's VTK has no module. Input stays with Qt.
class VtkWidget : public QOpenGLWidget {
public:
    explicit VtkWidget(QWidget* parent = nullptr);
    ~VtkWidget() override;

    /// To be called before the application is made.
    static void chooseSurfaceFormat();

protected:
    void addRenderer(vtkRenderer* renderer);
    void initializeGL() override;
    void paintGL() override;

private:
    void release();

    vtkSmartPointer<vtkGenericOpenGLRenderWindow> window_;
};

} // namespace boldscope::gui
