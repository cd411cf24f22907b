#pragma once

#include "app/workflows/prepared_runs.hpp"
#include "gui/panels/panel.hpp"
#include "gui/panels/picture_view.hpp"
#include "gui/views/plot.hpp"

class QComboBox;

namespace boldscope::gui {

/// While it shows, the viewer has the map of transients. It counts them per scan, and draws the cursor's boxcar bank.
class TransientsPanel : public Panel {
public:
    TransientsPanel(Session& session, ViewState& view);

protected:
    void refresh(const Analysis& analysis, const ThresholdedMap& shown) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void showInViewer(const PreparedRuns& runs, const Transients& transients);
    void drawBank(const ThresholdedMap& shown);

    Plot* counts_ = new Plot;
    PictureView* bank_ = new PictureView(26);
    QComboBox* colourBy_;
    std::optional<double> chosenSeconds_;
};

} // namespace boldscope::gui
