#pragma once

#include "app/workflows/prepared_runs.hpp"
#include "gui/panels/panel.hpp"
#include "gui/panels/picture_view.hpp"
#include "gui/views/plot.hpp"

class QComboBox;
class QPushButton;
class QSlider;

namespace boldscope::gui {

/// Motion, displacement and the carpet plot; and in the viewer tSNR, single scans, a movie or a registration.
class QualityPanel : public Panel {
public:
    QualityPanel(Session& session, ViewState& view);

protected:
    void refresh(const Analysis& analysis, const ThresholdedMap& shown) override;
    void hideEvent(QHideEvent* event) override;

private:
    enum Showing { Map, Tsnr, Before, After, FirstRegistration };

    void plot(const PreparedRuns& runs);
    void goToScan(int scan);
    void showInViewer();
    void placeWithMap(Scene& scene) const;
    std::optional<Scene> scanScene(const PreparedRuns& runs, bool realigned) const;

    Plot* motion_ = new Plot;
    Plot* displacement_ = new Plot;
    PictureView* carpet_ = new PictureView(6);
    QComboBox* showing_;
    QPushButton* play_;
    QSlider* scan_;
    QTimer movie_;
    bool showsTarget_ = false; ///< If so, a flickering check is at its second image.
};

} // namespace boldscope::gui
