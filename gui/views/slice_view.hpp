#pragma once

#include "gui/views/figure.hpp"
#include "gui/views/vtk_widget.hpp"

class vtkImageActor;

namespace boldscope::gui {

/// The linked slices, each a picture placed in the world before a camera of its own, and the gestures on them.
class SliceView : public VtkWidget {
public:
    SliceView(Session& session, ViewState& view, QWidget* parent = nullptr);
    ~SliceView() override;

    /// The one on screen.
    const Figure& figure() const { return *figure_; }
    bool drawing() const override { return pending_ || VtkWidget::drawing(); }

protected:
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    struct Stage {
        vtkSmartPointer<vtkRenderer> renderer;
        vtkSmartPointer<vtkImageActor> actor;
    };

    void invalidate();
    void compose();
    void stage(const Shared<std::vector<Pane>>& panes, QSizeF whole);
    const Pane* paneAt(QPointF position) const;

    Session& session_;
    ViewState& view_;
    Shared<Figure> figure_ = std::make_shared<const Figure>();
    std::vector<Stage> stages_;
    Shared<std::vector<Pane>> staged_; ///< VTK reads their pixels in place
    QWidget* brain_;
    bool pending_ = false;
    double composedRatio_ = 0;
    std::optional<std::pair<QRect, Plane>> grabbed_;
    QPointF lastPosition_;
    int wheelRemainder_ = 0;
};

} // namespace boldscope::gui
