#pragma once

#include "gui/panels/panel.hpp"

class QTextBrowser;

namespace boldscope::gui {

/// What was read, where each value came from, and every assumption made.
class FactsPanel : public Panel {
public:
    FactsPanel(Session& session, ViewState& view);

protected:
    void refresh(const Analysis& analysis, const ThresholdedMap& shown) override;

private:
    QTextBrowser* page_;
};

} // namespace boldscope::gui
