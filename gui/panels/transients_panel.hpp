#pragma once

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
    void refresh(const Results& results, const MapResult& shown) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void showInViewer(const Results& results);
    void drawBank(const Results& results);

    Plot* counts_ = new Plot;
    PictureView* bank_ = new PictureView(26);
    QComboBox* colourBy_;
    std::optional<double> chosenSeconds_;
    std::string earlierMap_;
};

} // namespace boldscope::gui
