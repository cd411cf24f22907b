#include "gui/views/canvas.hpp"

#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <vtkCallbackCommand.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkOpenGLFramebufferObject.h>
#include <vtkOpenGLState.h>
#include <vtkRenderer.h>
#include <vtkVersionMacros.h>

namespace boldscope::gui {

Canvas::Canvas() : window_(vtkSmartPointer<vtkGenericOpenGLRenderWindow>::New()) {
    QSurfaceFormat format;
    format.setVersion(3, 2);
    format.setProfile(QSurfaceFormat::CoreProfile);
    surface_.setFormat(format);
    surface_.create();
    window_->SetMultiSamples(0);
    window_->SwapBuffersOff();
    window_->SetFrameBlitModeToNoBlit();
    window_->SetReadyForRendering(false);
    vtkNew<vtkCallbackCommand> answer;
    answer->SetClientData(this);
    answer->SetCallback([](vtkObject*, unsigned long event, void* client, void* result) {
        auto* canvas = static_cast<Canvas*>(client);
        const bool current = QOpenGLContext::currentContext() == canvas->context_.get();
        if (event == vtkCommand::WindowIsCurrentEvent) *static_cast<bool*>(result) = current;
        else if (!current && canvas->context_) canvas->context_->makeCurrent(&canvas->surface_);
    });
    window_->AddObserver(vtkCommand::WindowMakeCurrentEvent, answer);
    window_->AddObserver(vtkCommand::WindowIsCurrentEvent, answer);
}

Canvas::~Canvas() = default;

void Canvas::addRenderer(vtkRenderer* renderer) {
    renderer->SetBackgroundAlpha(1);
    window_->AddRenderer(renderer);
}

void Canvas::releaseContext() {
    if (window_->GetReadyForRendering() && makeCurrent()) window_->Finalize();
    window_->SetReadyForRendering(false);
    window_->RemoveAllObservers();
    context_.reset();
}

bool Canvas::makeCurrent() {
    if (context_) return window_->GetReadyForRendering() && context_->makeCurrent(&surface_);
    context_ = std::make_unique<QOpenGLContext>();
    context_->setFormat(surface_.requestedFormat());
    if (!context_->create() || context_->format().version() < surface_.requestedFormat().version() ||
        !context_->makeCurrent(&surface_))
        return false;
#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 4, 0)
    window_->SetOpenGLSymbolLoader(
        [](void* data, const char* name) { return static_cast<QOpenGLContext*>(data)->getProcAddress(name); },
        context_.get());
#endif
    window_->SetReadyForRendering(true);
    window_->SetForceMaximumHardwareLineWidth(1);
    window_->OpenGLInit();
    return true;
}

QImage Canvas::render(QSize pixels, double pixelRatio) {
    if (!makeCurrent()) return {};
    window_->SetSize(pixels.width(), pixels.height());
    window_->SetDPI(qRound(72 * pixelRatio));
    window_->GetState()->vtkglDepthFunc(GL_LEQUAL);
    window_->Render();
    // In the screen's own byte order, which VTK's readers do not offer.
    QImage upsideDown(pixels, QImage::Format_RGB32);
    window_->GetState()->PushReadFramebufferBinding();
    window_->GetRenderFramebuffer()->Bind(GL_READ_FRAMEBUFFER);
    window_->GetRenderFramebuffer()->ActivateReadBuffer(0);
    context_->functions()->glReadPixels(0, 0, pixels.width(), pixels.height(), GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV,
                                        upsideDown.bits());
    window_->GetState()->PopReadFramebufferBinding();
    upsideDown.setDevicePixelRatio(pixelRatio);
    return std::move(upsideDown).mirrored();
}

} // namespace boldscope::gui
