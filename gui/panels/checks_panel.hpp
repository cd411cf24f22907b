#pragma once

#include "gui/panels/panel.hpp"

class QTextBrowser;

namespace boldscope::gui {

/// Lists what a careful supervisor would ask about, the worst first. Each item leads to its picture or control.
class ChecksPanel : public Panel {
public:
    /// `follow` gets the Fact::link of an item that is clicked.
    ChecksPanel(Session& session, ViewState& view, std::function<void(const QString&)> follow);

protected:
    void refresh(const Analysis& analysis, const ThresholdedMap& shown) override;

private:
    QTextBrowser* page_;
};

} // namespace boldscope::gui
