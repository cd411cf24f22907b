#include "gui/views/vtk_widget.hpp"

#include <QOpenGLContext>
#include <QOpenGLExtraFunctions>
#include <vtkCallbackCommand.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkOpenGLState.h>
#include <vtkVersionMacros.h>

namespace boldscope::gui {

void VtkWidget::chooseSurfaceFormat() {
    QSurfaceFormat format;
    format.setVersion(3, 2);
    format.setProfile(QSurfaceFormat::CoreProfile);
    format.setSwapInterval(0);
    QSurfaceFormat::setDefaultFormat(format);
}

VtkWidget::VtkWidget(QWidget* parent)
    : QOpenGLWidget(parent), window_(vtkSmartPointer<vtkGenericOpenGLRenderWindow>::New()) {
    window_->SetMultiSamples(0);
    window_->SetFrameBlitModeToNoBlit();
    window_->SetReadyForRendering(false);
    vtkNew<vtkCallbackCommand> answer;
    answer->SetClientData(this);
    answer->SetCallback([](vtkObject*, unsigned long event, void* client, void* result) {
        auto* widget = static_cast<VtkWidget*>(client);
        const bool current = widget->context() != nullptr && QOpenGLContext::currentContext() == widget->context();
        if (event == vtkCommand::WindowIsCurrentEvent) *static_cast<bool*>(result) = current;
        else if (!current) widget->makeCurrent();
    });
    window_->AddObserver(vtkCommand::WindowMakeCurrentEvent, answer);
    window_->AddObserver(vtkCommand::WindowIsCurrentEvent, answer);
}

VtkWidget::~VtkWidget() {
    if (context() != nullptr) context()->disconnect(this);
    release();
    window_->RemoveAllObservers();
}

void VtkWidget::addRenderer(vtkRenderer* renderer) { window_->AddRenderer(renderer); }

void VtkWidget::release() {
    if (!window_->GetReadyForRendering()) return;
    makeCurrent();
    window_->Finalize();
    window_->SetReadyForRendering(false);
    doneCurrent();
}

void VtkWidget::initializeGL() {
#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 4, 0)
    window_->SetOpenGLSymbolLoader(
        [](void* data, const char* name) { return static_cast<QOpenGLContext*>(data)->getProcAddress(name); },
        context());
#endif
    window_->SetReadyForRendering(true);
    window_->SetForceMaximumHardwareLineWidth(1);
    window_->OpenGLInit();
    connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, &VtkWidget::release);
}

void VtkWidget::paintGL() {
    const QSize pixels = size() * devicePixelRatioF();
    window_->SetSize(pixels.width(), pixels.height());
    window_->SetDPI(qRound(72 * devicePixelRatioF()));
    vtkOpenGLState* state = window_->GetState();
    state->Reset();
    state->Push();
    state->vtkglDepthFunc(GL_LEQUAL);
    window_->Render();
    QOpenGLExtraFunctions* gl = context()->extraFunctions();
    gl->glBindFramebuffer(GL_DRAW_FRAMEBUFFER, defaultFramebufferObject());
    window_->BlitDisplayFramebuffer(0, 0, 0, pixels.width(), pixels.height(), 0, 0, pixels.width(), pixels.height(),
                                    GL_COLOR_BUFFER_BIT, GL_NEAREST);
    state->Pop();
    // VTK leaves its own alpha, through which the desktop would show.
    gl->glBindFramebuffer(GL_FRAMEBUFFER, defaultFramebufferObject());
    gl->glDisable(GL_SCISSOR_TEST);
    gl->glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_TRUE);
    gl->glClearColor(0, 0, 0, 1);
    gl->glClear(GL_COLOR_BUFFER_BIT);
    gl->glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

} // namespace boldscope::gui
