#include "gui/model/session.hpp"

namespace boldscope::gui {

Session::Session() {
    connect(&document, &Document::edited, this, &Session::requestAnalysis);
    connect(&view, &ViewState::wantedMapChanged, this, &Session::requestAnalysis);
}

void Session::requestAnalysis() {
    if (settings().inputs.empty()) return;
    const bool hasTransients = workflowOf(settings()).has("widths");
    tasks.request({.settings = settings(),
                   .onlyMap = hasTransients && view.wantsTransients() ? transientsName : view.wantedMap(),
                   .transients = WithTransients::WithoutEvents});
}

void Session::cancel() {
    tasks.cancel();
    document.revertTo(analysis() ? analysis()->settings : settings());
    Q_EMIT messages.notice("Cancelled");
}

} // namespace boldscope::gui
