#include "gui/views/brain_view.hpp"

#include <QMouseEvent>
#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellPicker.h>
#include <vtkMatrix4x4.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkSphereSource.h>

namespace boldscope::gui {
namespace {

/// The 3-D view waits for a slider to rest, so that the slices keep up with it.
constexpr int settleMs = 150;
constexpr int pollMs = 10;

vtkSmartPointer<vtkActor> makeActor(vtkRenderer& renderer, const QColor& colour) {
    auto actor = vtkSmartPointer<vtkActor>::New();
    vtkNew<vtkPolyDataMapper> mapper;
    mapper->ScalarVisibilityOff();
    actor->SetMapper(mapper);
    actor->GetProperty()->SetColor(colour.redF(), colour.greenF(), colour.blueF());
    actor->GetProperty()->SetAmbient(0.2);
    actor->GetProperty()->SetDiffuse(0.8);
    actor->GetProperty()->BackfaceCullingOn();
    actor->VisibilityOff();
    renderer.AddActor(actor);
    return actor;
}

void setSurface(vtkActor& actor, const Surface& surface) {
    vtkPolyDataMapper::SafeDownCast(actor.GetMapper())->SetInputData(surface.triangles);
    vtkNew<vtkMatrix4x4> toWorld;
    Eigen::Matrix<double, 4, 4, Eigen::RowMajor>::Map(toWorld->GetData()) = surface.toWorld.matrix();
    actor.SetUserMatrix(toWorld);
    actor.SetVisibility(static_cast<vtkTypeBool>(surface.triangles->GetNumberOfPoints() > 0));
}

} // namespace

BrainView::BrainView(ViewState& view, QWidget* parent)
    : VtkWidget(parent), view_(view), renderer_(vtkSmartPointer<vtkRenderer>::New()),
      marker_(makeActor(*renderer_, {70, 220, 170})),
      clusters_{makeActor(*renderer_, {255, 150, 30}), makeActor(*renderer_, {70, 160, 240})},
      brain_(makeActor(*renderer_, {205, 212, 225})) {
    setObjectName("brain");
    setAccessibleName("3-D view");
    setFocusPolicy(Qt::StrongFocus);
    addRenderer(renderer_);
    // One culled shell drawn last blends rightly in the opaque pass, at a fraction of the cost of sorted transparency.
    brain_->GetProperty()->SetOpacity(0.3);
    brain_->ForceOpaqueOn();
    brain_->PickableOff();
    vtkNew<vtkSphereSource> ball;
    ball->SetRadius(2.5);
    marker_->GetMapper()->SetInputConnection(ball->GetOutputPort());
    marker_->PickableOff();
    settle_.setSingleShot(true);
    connect(&settle_, &QTimer::timeout, this, &BrainView::rebuild);
    for (const auto signal : {&ViewState::sceneChanged, &ViewState::cursorMoved})
        connect(&view, signal, this, [this] { settle_.start(settleMs); });
}

BrainView::~BrainView() { stopDrawing(); }

void BrainView::showEvent(QShowEvent* /*event*/) { settle_.start(settleMs); }

void BrainView::install(const Surfaces& surfaces) {
    for (const int side : {0, 1}) setSurface(*clusters_.at(side), surfaces.clusters.at(side));
    if (!surfaces.brain) return;
    setSurface(*brain_, *surfaces.brain);
    const Eigen::AlignedBox3d& box = surfaces.box;
    vtkCamera& camera = *renderer_->GetActiveCamera();
    camera.SetViewAngle(30);
    camera.SetFocalPoint(Point(box.center()).data());
    camera.SetPosition(Point(box.center() + Point(-0.8, -0.45, 0.4) * 1.25 * box.sizes().norm()).data());
    camera.SetViewUp(0, 0, 1);
}

void BrainView::rebuild() {
    const Scene& scene = view_.scene().overlay ? view_.scene() : view_.ownScene();
    if (building_.valid() && building_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        Surfaces surfaces = building_.get();
        built_ = surfaces.overlay;
        framed_ = surfaces.box;
        ask([this, surfaces = std::move(surfaces)] {
            install(surfaces);
            return Action();
        });
    }
    if (!building_.valid() && isVisible() && scene.overlay && built_ != scene.overlay) {
        building_ = std::async(std::launch::async, [scene, reframe = !framed_.isApprox(scene.brain)] {
            return Surfaces{scene.overlay,
                            {clusterSurface(*scene.overlay, false), clusterSurface(*scene.overlay, true)},
                            reframe ? std::optional(brainSurface(*scene.outline)) : std::nullopt,
                            scene.brain};
        });
    }
    if (building_.valid()) {
        settle_.start(pollMs);
        return;
    }
    if (!built_) return;
    redraw([this, cursor = view_.cursor().millimetres, marked = view_.framing().crosshair] {
        marker_->SetPosition(cursor.x(), cursor.y(), cursor.z());
        marker_->SetVisibility(static_cast<vtkTypeBool>(marked));
        renderer_->ResetCameraClippingRange();
    });
}

void BrainView::turn(double rightDegrees, double downDegrees) {
    redraw([=, this] {
        vtkCamera& camera = *renderer_->GetActiveCamera();
        camera.Azimuth(-rightDegrees);
        const double elevation = -std::asin(camera.GetDirectionOfProjection()[2]) * 180 / M_PI;
        camera.Elevation(std::clamp(elevation + downDegrees, -85.0, 85.0) - elevation);
        renderer_->ResetCameraClippingRange();
    });
}

void BrainView::mousePressEvent(QMouseEvent* event) { pressedAt_ = lastPosition_ = event->position(); }

void BrainView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF moved = event->position() - std::exchange(lastPosition_, event->position());
    turn(moved.x() / 2, moved.y() / 2);
}

void BrainView::mouseReleaseEvent(QMouseEvent* event) {
    if ((event->position() - pressedAt_).manhattanLength() > 3 || !built_) return;
    const QPointF pixel = QPointF(event->position().x(), height() - event->position().y()) * devicePixelRatioF();
    // Just under the surface, so that it lands in a voxel of the cluster.
    const double depthMm = built_->grid().voxelSize().minCoeff();
    ask([=, this]() -> Action {
        vtkNew<vtkCellPicker> picker;
        if (picker->Pick(pixel.x(), pixel.y(), 0, renderer_) == 0) return {};
        const Point inside = Point(picker->GetPickPosition()) +
                             depthMm * Point(renderer_->GetActiveCamera()->GetDirectionOfProjection());
        return [=, this] { view_.setCursor(inside); };
    });
}

void BrainView::wheelEvent(QWheelEvent* event) {
    redraw([this, factor = std::pow(1.001, event->angleDelta().y())] { renderer_->GetActiveCamera()->Zoom(factor); });
}

void BrainView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key < Qt::Key_Left || key > Qt::Key_Down) VtkWidget::keyPressEvent(event);
    else
        turn(15.0 * (int{key == Qt::Key_Right} - int{key == Qt::Key_Left}),
             15.0 * (int{key == Qt::Key_Down} - int{key == Qt::Key_Up}));
}

} // namespace boldscope::gui
