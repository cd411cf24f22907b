#include "gui/views/vtk_widget.hpp"

#include <QPainter>
#include <vtkCallbackCommand.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkOpenGLState.h>
#include <vtkUnsignedCharArray.h>
#include <vtkVersionMacros.h>

namespace boldscope::gui {

VtkWidget::VtkWidget(QWidget* parent) : QWidget(parent), window_(vtkSmartPointer<vtkGenericOpenGLRenderWindow>::New()) {
    setAttribute(Qt::WA_OpaquePaintEvent);
    window_->SetMultiSamples(0);
    window_->SwapBuffersOff();
    window_->SetFrameBlitModeToNoBlit();
    window_->SetReadyForRendering(false);
    vtkNew<vtkCallbackCommand> answer;
    answer->SetClientData(this);
    answer->SetCallback([](vtkObject*, unsigned long event, void* client, void* result) {
        auto* widget = static_cast<VtkWidget*>(client);
        const bool current = QOpenGLContext::currentContext() == &widget->context_;
        if (event == vtkCommand::WindowIsCurrentEvent) *static_cast<bool*>(result) = current;
        else if (!current) widget->context_.makeCurrent(&widget->surface_);
    });
    window_->AddObserver(vtkCommand::WindowMakeCurrentEvent, answer);
    window_->AddObserver(vtkCommand::WindowIsCurrentEvent, answer);
}

VtkWidget::~VtkWidget() {
    if (window_->GetReadyForRendering() && makeCurrent()) window_->Finalize();
    window_->RemoveAllObservers();
}

void VtkWidget::addRenderer(vtkRenderer* renderer) { window_->AddRenderer(renderer); }

void VtkWidget::redraw() {
    stale_ = true;
    update();
}

bool VtkWidget::makeCurrent() {
    if (window_->GetReadyForRendering()) return context_.makeCurrent(&surface_);
    QSurfaceFormat format;
    format.setVersion(3, 2);
    format.setProfile(QSurfaceFormat::CoreProfile);
    context_.setFormat(format);
    if (!context_.create() || context_.format().version() < format.version()) return false;
    surface_.setFormat(context_.format());
    surface_.create();
    if (!context_.makeCurrent(&surface_)) return false;
#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 4, 0)
    window_->SetOpenGLSymbolLoader(
        [](void* data, const char* name) { return static_cast<QOpenGLContext*>(data)->getProcAddress(name); },
        &context_);
#endif
    window_->SetReadyForRendering(true);
    window_->SetForceMaximumHardwareLineWidth(1);
    window_->OpenGLInit();
    return true;
}

void VtkWidget::renderPicture(QSize pixels) {
    window_->SetSize(pixels.width(), pixels.height());
    window_->SetDPI(qRound(72 * devicePixelRatioF()));
    window_->GetState()->vtkglDepthFunc(GL_LEQUAL);
    window_->Render();
    QImage upsideDown(pixels, QImage::Format_RGBA8888);
    vtkNew<vtkUnsignedCharArray> bytes;
    bytes->SetArray(upsideDown.bits(), upsideDown.sizeInBytes(), 1);
    window_->GetRGBACharPixelData(0, 0, pixels.width() - 1, pixels.height() - 1, 0, bytes);
    picture_ = std::move(upsideDown).mirrored().convertToFormat(QImage::Format_RGB32);
    picture_.setDevicePixelRatio(devicePixelRatioF());
    stale_ = false;
}

void VtkWidget::paintEvent(QPaintEvent* /*event*/) {
    const QSize pixels = size() * devicePixelRatioF();
    if ((stale_ || picture_.size() != pixels) && makeCurrent()) renderPicture(pixels);
    QPainter painter(this);
    if (!picture_.isNull()) {
        painter.drawImage(0, 0, picture_);
        return;
    }
    painter.fillRect(rect(), palette().base());
    painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, "This display has no OpenGL 3.2, which drawing needs");
}

} // namespace boldscope::gui
