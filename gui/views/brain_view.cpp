#include "gui/views/brain_view.hpp"

#include <QMouseEvent>
#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellPicker.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkImageGaussianSmooth.h>
#include <vtkMatrix4x4.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkSphereSource.h>

namespace boldscope::gui {
namespace {

/// The 3-D view waits for a slider to rest, so that the slices keep up with it.
constexpr int settleMs = 150;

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

/// The surface of the voxels that `inside` picks, taken at every `step`-th voxel and rounded by a Gaussian.
void setSurface(vtkActor& actor, const Geometry& grid, int step, double sigma, double level,
                const std::function<bool(Index)>& inside) {
    constexpr int rim = 2;
    const Shape coarse{(grid.shape.x - 1) / step + 1, (grid.shape.y - 1) / step + 1, (grid.shape.z - 1) / step + 1};
    const Shape padded{coarse.x + 2 * rim, coarse.y + 2 * rim, coarse.z + 2 * rim};
    vtkNew<vtkImageData> image;
    image->SetDimensions(padded.x, padded.y, padded.z);
    image->AllocateScalars(VTK_FLOAT, 1);
    auto* values = static_cast<float*>(image->GetScalarPointer());
    std::fill_n(values, padded.voxels(), 0.F);
    // A mirroring transform would turn the triangles inside out, so such a grid is mirrored here instead.
    const bool mirrored = grid.toWorld.linear().determinant() < 0;
    Transform unmirror = Transform::Identity();
    if (mirrored) unmirror.matrix().row(0) << -1, 0, 0, padded.x - 1;
    for (Index z = 0; z < coarse.z; ++z) {
        for (Index y = 0; y < coarse.y; ++y) {
            for (Index x = 0; x < coarse.x; ++x)
                values[padded.at((mirrored ? coarse.x - 1 - x : x) + rim, y + rim, z + rim)] =
                    inside(grid.shape.at(x * step, y * step, z * step)) ? 1 : 0;
        }
    }
    vtkNew<vtkImageGaussianSmooth> smooth;
    smooth->SetInputData(image);
    smooth->SetStandardDeviation(sigma);
    smooth->SetRadiusFactor(2.1);
    smooth->SetNumberOfThreads(1);
    vtkNew<vtkFlyingEdges3D> surface;
    surface->SetInputConnection(smooth->GetOutputPort());
    surface->SetValue(0, level);
    surface->ComputeScalarsOff();
    surface->Update();
    vtkPolyDataMapper::SafeDownCast(actor.GetMapper())->SetInputData(surface->GetOutput());
    vtkNew<vtkMatrix4x4> toWorld;
    Eigen::Matrix<double, 4, 4, Eigen::RowMajor>::Map(toWorld->GetData()) =
        (grid.toWorld * Eigen::Scaling(static_cast<double>(step)) * Eigen::Translation3d(Point::Constant(-rim)) *
         unmirror)
            .matrix();
    actor.SetUserMatrix(toWorld);

    actor.SetVisibility(static_cast<vtkTypeBool>(surface->GetOutput()->GetNumberOfPoints() > 0));
}

} // namespace

BrainView::BrainView(ViewState& view, QWidget* parent)
    : VtkWidget(parent), view_(view), renderer_(vtkSmartPointer<vtkRenderer>::New()),
      marker_(makeActor(*renderer_, {70, 220, 170})), clusters_{makeActor(*renderer_, {255, 150, 30}),
                                                                makeActor(*renderer_, {70, 160, 240})},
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
    settle_.setInterval(settleMs);
    connect(&settle_, &QTimer::timeout, this, &BrainView::rebuild);
    connect(&view, &ViewState::sceneChanged, &settle_, qOverload<>(&QTimer::start));
    connect(&view, &ViewState::cursorMoved, &settle_, qOverload<>(&QTimer::start));
}

BrainView::~BrainView() = default;

void BrainView::showEvent(QShowEvent* /*event*/) { settle_.start(); }

void BrainView::rebuild() {
    const Scene& scene = view_.scene().overlay ? view_.scene() : view_.ownScene();
    if (!isVisible() || !scene.overlay) return;
    const Overlay& overlay = *scene.overlay;
    const Geometry& grid = overlay.z.geometry;
    if (!framed_.isApprox(scene.brain)) {
        framed_ = scene.brain;
        const Image brain = scene.outline->filled();
        const Shape shape = brain.geometry.shape;
        const int step = std::clamp(static_cast<int>(4.5 / brain.geometry.voxelSize().maxCoeff()), 1,
                                    std::min({shape.x, shape.y, shape.z}));
        setSurface(*brain_, brain.geometry, step, 1, 0.35, [&](Index voxel) { return brain.values[voxel] != 0; });
        vtkCamera& camera = *renderer_->GetActiveCamera();
        camera.SetViewAngle(30);
        camera.SetFocalPoint(Point(framed_.center()).data());
        camera.SetPosition(Point(framed_.center() + Point(-0.8, -0.45, 0.4) * 1.25 * framed_.sizes().norm()).data());
        camera.SetViewUp(0, 0, 1);
    }
    if (std::exchange(built_, scene.overlay) != scene.overlay) {
        for (const int side : {0, 1}) {
            setSurface(*clusters_.at(side), grid, 1, 0.5, 0.35, [&](Index voxel) {
                return overlay.survives.values[voxel] > 0 && (overlay.z.values[voxel] < 0) == (side == 1);
            });
        }
    }
    marker_->SetPosition(view_.cursor().x(), view_.cursor().y(), view_.cursor().z());
    marker_->SetVisibility(static_cast<vtkTypeBool>(view_.framing().crosshair));
    turn(0, 0);
}

void BrainView::turn(double rightDegrees, double downDegrees) {
    vtkCamera& camera = *renderer_->GetActiveCamera();
    camera.Azimuth(-rightDegrees);
    const double elevation = -std::asin(camera.GetDirectionOfProjection()[2]) * 180 / M_PI;
    camera.Elevation(std::clamp(elevation + downDegrees, -85.0, 85.0) - elevation);
    renderer_->ResetCameraClippingRange();
    redraw();
}

void BrainView::mousePressEvent(QMouseEvent* event) { pressedAt_ = lastPosition_ = event->position(); }

void BrainView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF moved = event->position() - std::exchange(lastPosition_, event->position());
    turn(moved.x() / 2, moved.y() / 2);
}

void BrainView::mouseReleaseEvent(QMouseEvent* event) {
    if ((event->position() - pressedAt_).manhattanLength() > 3) return;
    vtkNew<vtkCellPicker> picker;
    const double ratio = devicePixelRatioF();
    if (picker->Pick(event->position().x() * ratio, (height() - event->position().y()) * ratio, 0, renderer_) == 0)
        return;
    // Just under the surface, so that it lands in a voxel of the cluster.
    view_.setCursor(Point(picker->GetPickPosition()) +
                    built_->z.geometry.voxelSize().minCoeff() *
                        Point(renderer_->GetActiveCamera()->GetDirectionOfProjection()));
}

void BrainView::wheelEvent(QWheelEvent* event) {
    renderer_->GetActiveCamera()->Zoom(std::pow(1.001, event->angleDelta().y()));
    redraw();
}

void BrainView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key < Qt::Key_Left || key > Qt::Key_Down) VtkWidget::keyPressEvent(event);
    else
        turn(15.0 * (int{key == Qt::Key_Right} - int{key == Qt::Key_Left}),
             15.0 * (int{key == Qt::Key_Down} - int{key == Qt::Key_Up}));
}

} // namespace boldscope::gui
