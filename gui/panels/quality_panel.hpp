#pragma once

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
    void refresh(const Results& results, const MapResult& shown) override;
    void hideEvent(QHideEvent* event) override;

private:
    enum Showing { Map, Tsnr, Before, After, FirstRegistration };

    void plot(const Results& results);
    void goToScan(int scan);
    void showInViewer();
    void placeWithMap(Scene& scene, const Results& results) const;
    std::optional<Scene> scanScene(const Results& results, bool realigned) const;

    Plot* motion_ = new Plot;
    Plot* displacement_ = new Plot;
    PictureView* carpet_ = new PictureView(6);
    QComboBox* showing_;
    QPushButton* play_;
    QSlider* scan_;
    QTimer movie_;
};

} // namespace boldscope::gui
