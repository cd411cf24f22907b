#pragma once

#include "gui/panels/panel.hpp"
#include "gui/panels/text_table.hpp"

namespace boldscope::gui {

/// The clusters that survive. Choosing one moves the cursor to its peak, and plots its mean series.
class ClusterPanel : public Panel {
public:
    ClusterPanel(Session& session, ViewState& view);

protected:
    void refresh(const Analysis& analysis, const ThresholdedMap& shown) override;

private:
    TextTableView* table_ = new TextTableView;
    QLabel* summary_ = plainLabel("hint");
};

} // namespace boldscope::gui
