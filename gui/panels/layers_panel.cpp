#include "gui/panels/layers_panel.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSlider>

namespace boldscope::gui {

LayersPanel::LayersPanel(Session& session, ViewState& view)
    : view_(view), list_(new QListWidget), form_(new Form), underlay_(new QComboBox), colours_(new QComboBox),
      low_(new QLineEdit), high_(new QLineEdit), opacity_(new QSlider(Qt::Horizontal)),
      transparent_(new QCheckBox("Transparent thresholding")), smooth_(new QCheckBox("Smooth")),
      classic_(new QCheckBox("Classic red-yellow")) {
    list_->setObjectName("layers");
    transparent_->setObjectName("transparent");
    transparent_->setToolTip(
        tip("Colours by effect, fades what lies below the threshold, and outlines what survives."));
    smooth_->setToolTip(tip("Interpolates the map, and then thresholds it."));
    for (const std::string& name : ColourMap::names()) colours_->addItem(text(name));
    opacity_->setRange(0, 100);
    underlay_->setObjectName("underlay");
    connect(underlay_, &QComboBox::textActivated, this,
            [this](const QString& name) { view_.chooseUnderlay(name.toStdString()); });
    form_->addRow("Underlay", underlay_);
    form_->addRow("Opacity", opacity_);
    form_->addRow("Colours", colours_);
    form_->addRow("From", low_);
    form_->addRow("To", high_);
    for (QCheckBox* box : {transparent_, smooth_, classic_}) {
        form_->addRow("", box);
        connect(box, &QCheckBox::clicked, this, &LayersPanel::applyControls);
    }
    auto* add = new QPushButton("Add…");
    auto* raise = new QPushButton("Raise");
    auto* remove = new QPushButton("Remove");
    setLayout(stack(
        Qt::Vertical,
        {{list_, 1}, {stack(Qt::Horizontal, {{add, 1}, {raise, 1}, {remove, 1}}), 0}, {form_, 0}, {nullptr, 1}}, 6));

    connect(add, &QPushButton::clicked, this, [this] {
        for (const QString& file : QFileDialog::getOpenFileNames(this, "Add images", {},
                                                                 "Images (*.nii *.nii.gz *.hdr *.img);;All files (*)"))
            view_.addLayer(file.toStdString());
    });
    connect(raise, &QPushButton::clicked, this, [this] {
        const int index = currentLayer();
        if (index < 1 || index + 1 == std::ssize(view_.ownScene().layers)) return;
        view_.edit([=](Scene& scene) { std::swap(scene.layers[index], scene.layers[index + 1]); });
        list_->setCurrentRow(list_->currentRow() - 1);
        listLayers();
    });
    connect(remove, &QPushButton::clicked, this, [this] {
        if (const int index = currentLayer(); index > 0)
            view_.edit([=](Scene& scene) { scene.layers.erase(scene.layers.begin() + index); });
    });
    connect(list_, &QListWidget::itemChanged, this, [this](QListWidgetItem* item) {
        const int row = list_->row(item);
        view_.edit([&](Scene& scene) {
            (row == 0 ? scene.style.visible : scene.layers[scene.layers.size() - row].visible) =
                item->checkState() == Qt::Checked;
        });
    });
    connect(list_, &QListWidget::currentRowChanged, this, &LayersPanel::showCurrent);
    connect(colours_, &QComboBox::activated, this, &LayersPanel::applyControls);
    connect(opacity_, &QSlider::valueChanged, this, &LayersPanel::applyControls);
    for (QLineEdit* line : {low_, high_}) connect(line, &QLineEdit::editingFinished, this, &LayersPanel::applyControls);
    connect(&view, &ViewState::layersChanged, this, &LayersPanel::listLayers);
    connect(&view, &ViewState::sceneChanged, this, &LayersPanel::showCurrent);
    connect(&session.tasks, &Tasks::analysisChanged, add, [=] { add->setEnabled(true); });
    add->setEnabled(false);
    listLayers();
}

int LayersPanel::currentLayer() const {
    return list_->currentRow() <= 0
               ? -1
               : std::max(-1, static_cast<int>(view_.ownScene().layers.size()) - list_->currentRow());
}

void LayersPanel::listLayers() {
    const QSignalBlocker quiet(list_);
    const int row = list_->currentRow();
    const Scene& scene = view_.ownScene();
    underlay_->clear();
    for (const Layer& layer : scene.underlays) underlay_->addItem(text(layer.name));
    if (!scene.layers.empty()) underlay_->setCurrentText(text(scene.layers[0].name));
    form_->setRowVisible(underlay_, scene.underlays.size() > 1);
    list_->clear();
    const auto add = [&](const QString& name, bool visible) {
        (new QListWidgetItem(name, list_))->setCheckState(visible ? Qt::Checked : Qt::Unchecked);
    };
    add("Map", scene.style.visible);
    for (auto layer = scene.layers.rbegin(); layer != scene.layers.rend(); ++layer) {
        const char* remark = layer->image->geometry.space.isOriented() ? "" : " (orientation unknown)";
        add(text(layer->name) + (layer->isElsewhere ? " (in another space)" : remark), layer->visible);
    }
    list_->setCurrentRow(std::clamp(row, 0, list_->count() - 1));
    showCurrent();
}

void LayersPanel::showCurrent() {
    const Scene& scene = view_.ownScene();
    const int index = currentLayer();
    for (QWidget* control : std::initializer_list<QWidget*>{colours_, low_, high_})
        form_->setRowVisible(control, index >= 0);
    for (QWidget* control : {transparent_, smooth_, classic_}) form_->setRowVisible(control, index < 0);
    const QSignalBlocker quiet(opacity_);
    opacity_->setValue(qRound(100 * (index < 0 ? scene.style.opacity : scene.layers[index].opacity)));
    transparent_->setChecked(scene.style.transparent);
    smooth_->setChecked(scene.style.smooth);
    classic_->setChecked(scene.style.classicColours);
    if (index < 0) return;
    colours_->setCurrentText(text(scene.layers[index].colours));
    low_->setText(QString::number(scene.layers[index].low));
    high_->setText(QString::number(scene.layers[index].high));
}

void LayersPanel::applyControls() {
    view_.edit([this](Scene& scene) {
        const float opacity = static_cast<float>(opacity_->value()) / 100;
        if (currentLayer() < 0) {
            scene.style = {transparent_->isChecked(), smooth_->isChecked(), classic_->isChecked(), opacity,
                           scene.style.visible};
            return;
        }
        Layer& layer = scene.layers[currentLayer()];
        layer.colours = colours_->currentText().toStdString();
        layer.low = static_cast<float>(parseNumber(low_->text().toStdString()).value_or(layer.low));
        layer.high = static_cast<float>(parseNumber(high_->text().toStdString()).value_or(layer.high));
        layer.opacity = opacity;
    });
}

} // namespace boldscope::gui
