#pragma once

#include "gui/panels/panel.hpp"
#include "gui/panels/picture_view.hpp"
#include "gui/panels/text_table.hpp"

class QComboBox;

namespace boldscope::gui {

/// A run's design matrix, its columns' correlations and their variance inflation.
class DesignPanel : public Panel {
public:
    DesignPanel(Session& session, ViewState& view);

protected:
    void refresh(const Analysis& analysis, const ThresholdedMap& shown) override;

private:
    QComboBox* run_;
    PictureView* matrix_ = new PictureView(96);
    PictureView* correlations_ = new PictureView(6);
    TextTableView* inflation_ = new TextTableView;
};

} // namespace boldscope::gui
