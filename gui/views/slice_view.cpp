#include "gui/views/slice_view.hpp"

#include "gui/views/brain_view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <vtkCamera.h>
#include <vtkImageActor.h>
#include <vtkImageData.h>
#include <vtkMatrix4x4.h>
#include <vtkPointData.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>

namespace boldscope::gui {
namespace {

void present(vtkRenderer& renderer, vtkImageActor& actor, const Pane& pane, QSizeF whole) {
    const Plane& plane = pane.plane;
    vtkNew<vtkImageData> image;
    image->SetDimensions(plane.width, plane.height, 1);
    vtkNew<vtkUnsignedCharArray> bytes;
    bytes->SetNumberOfComponents(sizeof(Colour));
    bytes->SetVoidArray(const_cast<Colour*>(pane.picture.pixels.data()),
                        std::ssize(pane.picture.pixels) * bytes->GetNumberOfComponents(), 1);
    image->GetPointData()->SetScalars(bytes);
    actor.SetInputData(image);

    const Point towardsViewer = plane.down.cross(plane.right).normalized();
    vtkNew<vtkMatrix4x4> toWorld;
    Eigen::Matrix<double, 3, 4, Eigen::RowMajor>::Map(toWorld->GetData()) << plane.right, plane.down, -towardsViewer,
        plane.worldAt(0.5, 0.5);
    actor.SetUserMatrix(toWorld);
    vtkCamera& camera = *renderer.GetActiveCamera();
    camera.SetFocalPoint(plane.centre.data());
    camera.SetPosition(Point(plane.centre + 100 * towardsViewer).data());
    camera.SetViewUp(Point(-plane.down).data());
    camera.SetParallelScale(plane.down.norm() * plane.height / 2);
    camera.SetClippingRange(50, 150);
    const QRectF place(pane.pixels);
    renderer.SetViewport(place.left() / whole.width(), 1 - place.bottom() / whole.height(),
                         place.right() / whole.width(), 1 - place.top() / whole.height());
}

/// A lightbox's tiles as one picture, since a renderer for each would take longer than drawing them.
Pane sheetOf(const std::vector<Pane>& tiles) {
    const QRect all = tiles.front().pixels.united(tiles.back().pixels);
    Pane sheet{all, tiles[0].plane, {all.width(), all.height()}};
    sheet.plane.width = all.width();
    sheet.plane.height = all.height();
    for (const Pane& tile : tiles)
        sheet.picture.paste(tile.picture, tile.pixels.left() - all.left(), tile.pixels.top() - all.top());
    return sheet;
}

} // namespace

SliceView::SliceView(Session& session, ViewState& view, QWidget* parent)
    : VtkWidget(parent), session_(session), view_(view), brain_(new BrainView(view, this)) {
    setObjectName("slices");
    setAccessibleName("Slices");
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(360, 260);
    addRenderer(vtkNew<vtkRenderer>()); // clears what no slice covers
    brain_->hide();
    connect(&view, &ViewState::sceneChanged, this, &SliceView::invalidate);
    connect(&view, &ViewState::cursorMoved, this, &SliceView::invalidate);
}

SliceView::~SliceView() { stopDrawing(); }

void SliceView::invalidate() {
    // A burst of changes makes one picture.
    if (!std::exchange(pending_, true)) QMetaObject::invokeMethod(this, &SliceView::compose, Qt::QueuedConnection);
}

void SliceView::compose() {
    pending_ = false;
    const double ratio = composedRatio_ = devicePixelRatioF();
    const auto figure = std::make_shared<const Figure>(
        drawFigure(session_.tasks.guiBackend(), view_.shot(), size() * ratio, ratio, false));
    Shared<std::vector<Pane>> panes(figure, &figure->panes);
    if (view_.framing().layout == Layout::Lightbox && !panes->empty())
        panes = std::make_shared<const std::vector<Pane>>(1, sheetOf(*panes));
    redraw([this, panes, whole = size() * ratio] { stage(panes, whole); },
           [this, figure] {
               figure_ = figure;
               brain_->setGeometry({figure->spare.topLeft() / figure->unit, figure->spare.size() / figure->unit});
               brain_->setVisible(!figure->spare.isEmpty());
           });
}

void SliceView::stage(const Shared<std::vector<Pane>>& panes, QSizeF whole) {
    while (stages_.size() < panes->size()) {
        const Stage& stage =
            stages_.emplace_back(Stage{vtkSmartPointer<vtkRenderer>::New(), vtkSmartPointer<vtkImageActor>::New()});
        stage.actor->InterpolateOff();
        stage.actor->ForceOpaqueOn();
        stage.renderer->AddActor(stage.actor);
        stage.renderer->GetActiveCamera()->ParallelProjectionOn();
        stage.renderer->EraseOff();
        addRenderer(stage.renderer);
    }
    for (std::size_t i = 0; i < stages_.size(); ++i) {
        stages_[i].renderer->SetDraw(static_cast<vtkTypeBool>(i < panes->size()));
        if (i < panes->size()) present(*stages_[i].renderer, *stages_[i].actor, (*panes)[i], whole);
    }
    staged_ = panes;
}

void SliceView::resizeEvent(QResizeEvent* event) {
    VtkWidget::resizeEvent(event);
    invalidate();
}

void SliceView::paintEvent(QPaintEvent* event) {
    if (composedRatio_ != devicePixelRatioF()) invalidate(); // it has moved to another screen
    VtkWidget::paintEvent(event);
    QPainter painter(this);
    if (figure_->panes.empty()) {
        painter.setPen(QColor(150, 158, 171));
        painter.setFont(QFont(font().family(), 13));
        painter.drawText(rect(), Qt::AlignCenter,
                         !session_.settings().inputs.empty() || session_.tasks.busy()
                             ? "…"
                             : "Drop an fMRI run here\n\nNIfTI runs, a statistic map, subjects' effect maps,\na BIDS "
                               "folder or an analysis.json");
        return;
    }
    painter.scale(1 / figure_->unit, 1 / figure_->unit);
    annotate(painter, *figure_);
}

const Pane* SliceView::paneAt(QPointF position) const {
    const auto found = std::ranges::find_if(
        figure_->panes, [&](const Pane& pane) { return pane.pixels.contains((position * figure_->unit).toPoint()); });
    return found == figure_->panes.end() ? nullptr : &*found;
}

void SliceView::mousePressEvent(QMouseEvent* event) {
    const Pane* pane = paneAt(event->position());
    grabbed_ = pane != nullptr ? std::optional(std::pair(pane->pixels, pane->plane)) : std::nullopt;
    lastPosition_ = event->position();
    if (pane != nullptr) view_.frame([&](ViewState::Framing& framing) { framing.axis = pane->plane.axis; });
    mouseMoveEvent(event);
}

void SliceView::mouseMoveEvent(QMouseEvent* event) {
    if (!grabbed_) return;
    const Plane plane = grabbed_->second;
    const QPointF moved = (event->position() - std::exchange(lastPosition_, event->position())) * figure_->unit;
    if (event->buttons().testFlag(Qt::LeftButton)) {
        const QPointF pixel = event->position() * figure_->unit - grabbed_->first.topLeft();
        view_.setCursor(plane.worldAt(pixel.x(), pixel.y()));
    } else if (event->buttons().testFlag(Qt::MiddleButton)) {
        view_.frame(
            [&](ViewState::Framing& framing) { framing.pan -= moved.x() * plane.right + moved.y() * plane.down; });
    } else if (event->buttons().testFlag(Qt::RightButton)) {
        view_.edit([&](Scene& scene) {
            Layer& base = scene.layers[0];
            const double range = (base.high - base.low) * std::exp(-moved.x() / 300);
            const double middle = (base.high + base.low) / 2 + range * moved.y() / 400;
            base.low = static_cast<float>(middle - range / 2);
            base.high = static_cast<float>(middle + range / 2);
        });
    }
}

void SliceView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    view_.frame([](ViewState::Framing& framing) {
        framing.layout = framing.layout == Layout::OneSlice ? Layout::FourViews : Layout::OneSlice;
    });
}

void SliceView::wheelEvent(QWheelEvent* event) {
    constexpr int notch = 120;
    const Pane* pane = paneAt(event->position());
    if (pane == nullptr) return;
    if (!event->modifiers().testFlag(Qt::ControlModifier)) {
        wheelRemainder_ += event->angleDelta().y();
        view_.stepSlice(pane->plane.axis, wheelRemainder_ / notch);
        wheelRemainder_ %= notch;
        return;
    }
    view_.frame([&](ViewState::Framing& framing) {
        // The cursor stays where it is on screen.
        const double zoom = std::clamp(framing.zoom * std::pow(1.2, event->angleDelta().y() / double{notch}),
                                       ViewState::Framing::leastZoom, ViewState::Framing::mostZoom);
        framing.pan +=
            (view_.cursor().millimetres - view_.scene().brain.center() - framing.pan) * (1 - framing.zoom / zoom);
        framing.zoom = zoom;
    });
}

void SliceView::keyPressEvent(QKeyEvent* event) {
    const int axis = view_.framing().axis;
    const int across = axis == 0 ? 1 : 0;
    const int rightward = axis == 0 || view_.scene().radiological ? -1 : 1;
    switch (event->key()) {
    case Qt::Key_PageUp: view_.stepSlice(axis, 1); break;
    case Qt::Key_PageDown: view_.stepSlice(axis, -1); break;
    case Qt::Key_Right: view_.stepSlice(across, rightward); break;
    case Qt::Key_Left: view_.stepSlice(across, -rightward); break;
    case Qt::Key_Up: view_.stepSlice(axis == 2 ? 1 : 2, 1); break;
    case Qt::Key_Down: view_.stepSlice(axis == 2 ? 1 : 2, -1); break;
    default: VtkWidget::keyPressEvent(event);
    }
}

} // namespace boldscope::gui
