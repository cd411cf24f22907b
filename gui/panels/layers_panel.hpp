#pragma once

#include "gui/panels/form.hpp"
#include "gui/panels/panel.hpp"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QListWidget;
class QSlider;

namespace boldscope::gui {

/// The map and the images under it, top first, and how each is drawn.
class LayersPanel : public QWidget {
public:
    LayersPanel(Session& session, ViewState& view);

private:
    void listLayers();
    void showCurrent();
    void applyControls();
    /// In the scene's layers; −1 for the map.
    int currentLayer() const;

    ViewState& view_;
    QListWidget* list_;
    Form* form_;
    QComboBox* underlay_;
    QComboBox* colours_;
    QLineEdit* low_;
    QLineEdit* high_;
    QSlider* opacity_;
    QCheckBox* transparent_;
    QCheckBox* smooth_;
    QCheckBox* classic_;
};

} // namespace boldscope::gui
