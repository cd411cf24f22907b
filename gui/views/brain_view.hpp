#pragma once

#include "gui/model/session.hpp"
#include "gui/views/surface.hpp"
#include "gui/views/vtk_widget.hpp"

#include <QTimer>
#include <future>

class vtkActor;

namespace boldscope::gui {

/// A translucent brain with the clusters as surfaces. Dragging turns it, and a click on a cluster moves the cursor.
class BrainView : public VtkWidget {
public:
    explicit BrainView(ViewState& view, QWidget* parent = nullptr);
    ~BrainView() override;

    bool drawing() const override { return building_.valid() || VtkWidget::drawing(); }

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    struct Surfaces {
        Shared<Overlay> overlay;
        std::array<Surface, 2> clusters;
        std::optional<Surface> brain; ///< only if it has changed
        Eigen::AlignedBox3d box;
    };

    void rebuild();
    void turn(double rightDegrees, double downDegrees);
    void install(const Surfaces& surfaces);

    ViewState& view_;
    vtkSmartPointer<vtkRenderer> renderer_;
    vtkSmartPointer<vtkActor> marker_;
    std::array<vtkSmartPointer<vtkActor>, 2> clusters_; ///< positive, negative
    vtkSmartPointer<vtkActor> brain_;
    Shared<Overlay> built_;
    std::future<Surfaces> building_; ///< on a fine grid, this would keep the slices waiting
    Eigen::AlignedBox3d framed_;
    QTimer settle_;
    QPointF pressedAt_;
    QPointF lastPosition_;
};

} // namespace boldscope::gui
