#include "gui/model/view_state.hpp"

#include <nlohmann/json.hpp>

namespace boldscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OverlayStyle, transparent, smooth, classicColours, opacity, visible)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layer, name, colours, low, high, opacity, visible, file)

namespace gui {

ViewState::ViewState(Messages& messages, Tasks& tasks) : messages_(messages), tasks_(tasks) {
    connect(&tasks, &Tasks::analysisChanged, this, &ViewState::takeAnalysis);
}

void ViewState::showMap(const std::string& name) {
    if (name == wantedMap_ && !wantsTransients_) return;
    wantedMap_ = name;
    wantsTransients_ = false;
    Q_EMIT wantedMapChanged();
}

void ViewState::showTransients(bool visible) {
    // A saved view may have chosen them by name, and leaving their panel must still lead away from them.
    const bool wasChosen = wantedMap_ == transientsName;
    if (wasChosen) wantedMap_.clear();
    if (std::exchange(wantsTransients_, visible) != visible || wasChosen) Q_EMIT wantedMapChanged();
}

ViewState::Shot ViewState::shot() const {
    const bool titled = !previewTitle_.isEmpty() || !scene().overlay;
    return {scene(), framing_, cursor_, titled ? previewTitle_ : text(scene().overlay->title)};
}

void ViewState::takeAnalysis() {
    const Scene& fresh = tasks_.scene();
    if (restoredUnderlay_) wantedUnderlay_ = restoredUnderlay_->name;
    const bool otherOffers = scene_.underlays.size() != fresh.underlays.size();
    scene_.underlays = fresh.underlays;
    const bool newUnderlay = takeUnderlay();
    if (restoredUnderlay_) {
        restoredUnderlay_->image = scene_.layers[0].image;
        restoredUnderlay_->fromScene = scene_.layers[0].fromScene;
        restoredUnderlay_->name = scene_.layers[0].name;
        scene_.layers[0] = *restoredUnderlay_;
        restoredUnderlay_.reset();
    }
    scene_.overlay = fresh.overlay;
    scene_.outline = fresh.outline;
    scene_.brain = fresh.brain;
    scene_.space = fresh.space;
    selectedCluster_ = 0;
    const bool layersMoved = placeLayers();

    // A new map starts at its strongest peak; a refit of the same map leaves the cursor where it is.
    const ThresholdedMap& shown = *this->shown();
    const std::string identity = tasks_.analysis()->settings.inputs[0] + shown.map->name + scene_.space.origin;
    if (std::exchange(lastShown_, identity) != identity && !std::exchange(keepCursor_, false)) {
        const auto& z = shown.map->z;
        const auto strongest =
            std::ranges::max_element(z, {}, [&](float value) { return shown.thresholded->threshold.directed(value); });
        cursor_ = shown.domain->positionOf(strongest - z.begin()).in(scene_.space);
    }
    if (newUnderlay || otherOffers || layersMoved) Q_EMIT layersChanged();
    Q_EMIT sceneChanged();
    Q_EMIT cursorMoved();
}

bool ViewState::takeUnderlay() {
    const auto wanted = std::ranges::find(scene_.underlays, wantedUnderlay_, &Layer::name);
    const Layer& fresh = wanted != scene_.underlays.end() ? *wanted : scene_.underlays[0];
    const bool isNew = scene_.layers.empty() || scene_.layers[0].image != fresh.image;
    if (scene_.layers.empty() || !scene_.layers[0].file.empty()) scene_.layers.insert(scene_.layers.begin(), fresh);
    if (isNew) scene_.layers[0] = fresh;
    scene_.layers[0].fromScene = fresh.fromScene;
    return isNew;
}

void ViewState::chooseUnderlay(const std::string& name) {
    wantedUnderlay_ = name;
    if (scene_.underlays.empty() || !takeUnderlay()) return;
    Q_EMIT layersChanged();
    Q_EMIT sceneChanged();
}

bool ViewState::placeLayers() {
    bool anyChanged = false;
    for (Layer& layer : scene_.layers) {
        const bool wasElsewhere = layer.isElsewhere;
        if (shown() != nullptr) layer.placeWith(*tasks_.analysis(), *shown());
        anyChanged = anyChanged || layer.isElsewhere != wasElsewhere;
    }
    return anyChanged;
}

void ViewState::setCursor(const Point& millimetres) {
    if (!scene_.overlay) return;
    constexpr double reachMm = 30;
    const Point margin = Point::Constant(reachMm);
    cursor_ = millimetres.cwiseMax(scene().brain.min() - margin).cwiseMin(scene().brain.max() + margin);
    selectedCluster_ = 0;
    Q_EMIT cursorMoved();
}

void ViewState::stepSlice(int axis, int steps) {
    if (!scene_.overlay) return;
    const double spacing = scene_.overlay->grid().toWorld.linear().row(axis).cwiseAbs().maxCoeff();
    setCursor(cursor_ + steps * spacing * Point::Unit(axis));
}

void ViewState::selectCluster(int number) {
    const ThresholdedMap* shown = this->shown();
    if (shown == nullptr || number < 1 || number > std::ssize(shown->thresholded->clusters)) return;
    cursor_ = shown->domain->positionOf(shown->thresholded->clusters[number - 1].peaks[0]).in(scene_.space);
    selectedCluster_ = number;
    Q_EMIT cursorMoved();
}

void ViewState::goToNextPeak(int direction) {
    const ThresholdedMap* shown = this->shown();
    if (shown == nullptr || shown->thresholded->clusters.empty()) return;
    const int count = static_cast<int>(shown->thresholded->clusters.size());
    const Index slot = shown->domain->slotAt(cursor());
    const int current = slot < 0 ? 0 : shown->thresholded->labels[slot];
    selectCluster(current == 0 ? 1 : (current - 1 + direction + count) % count + 1);
}

void ViewState::frame(const std::function<void(Framing&)>& change) {
    change(framing_);
    framing_.zoom = std::clamp(framing_.zoom, Framing::leastZoom, Framing::mostZoom);
    Q_EMIT sceneChanged();
}

void ViewState::edit(const std::function<void(Scene&)>& change) {
    const std::size_t before = scene_.layers.size();
    change(scene_);
    for (Layer& layer : scene_.layers) layer.high = std::max(layer.high, std::nextafter(layer.low, INFINITY));
    if (preview_) preview_->radiological = scene_.radiological;
    if (scene_.layers.size() != before) Q_EMIT layersChanged();
    Q_EMIT sceneChanged();
}

void ViewState::addLayer(const Path& file) {
    loadLayer({.name = file.filename(), .file = std::filesystem::absolute(file)}, false);
}

void ViewState::loadLayer(Layer described, bool keepRange) {
    tasks_.runWithExecutor([this, described = std::move(described), keepRange](Executor&, const Monitor&) {
        Sources unrecorded; // A layer is only looked at, and decides no result.
        Layer layer = described;
        layer.image = std::make_shared<const Image>(readImage(unrecorded, described.file));
        if (!keepRange) {
            const bool isAnatomy = lowered(layer.name).find("t1") != std::string::npos ||
                                   lowered(layer.name).find("t2") != std::string::npos;
            layer = Layer::of(layer.name, layer.image, isAnatomy ? "grey" : "forest");
            layer.file = described.file;
        }
        return [this, layer] {
            edit([&](Scene& scene) {
                scene.layers.push_back(layer);
                placeLayers();
            });
            if (scene_.layers.back().isElsewhere)
                Q_EMIT messages_.problem(text(layer.name) + " is in MNI space and the map is not, so it is hidden. "
                                                            "Choose the space mni, or declare the input's",
                                         "space");
        };
    });
}

void ViewState::preview(const QString& title, std::optional<Scene> scene) {
    if (!preview_ && !scene) return;
    previewTitle_ = title;
    preview_ = std::move(scene);
    if (preview_) preview_->radiological = scene_.radiological;
    Q_EMIT sceneChanged();
}

std::string ViewState::saved() const {
    const auto coordinates = [](const Point& point) { return std::array{point.x(), point.y(), point.z()}; };
    const nlohmann::json json{{"map", shown() != nullptr ? shown()->map->name : ""},
                              {"cursor", coordinates(cursor_)},
                              {"layout", framing_.layout},
                              {"axis", framing_.axis},
                              {"zoom", framing_.zoom},
                              {"pan", coordinates(framing_.pan)},
                              {"crosshair", framing_.crosshair},
                              {"radiological", scene_.radiological},
                              {"style", scene_.style},
                              {"layers", scene_.layers}};
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void ViewState::restore(const QString& json) {
    if (json.isEmpty()) return;
    try {
        const auto view = nlohmann::json::parse(json.toStdString());
        const auto point = [&](const char* key) { return Point(view.at(key).get<std::array<double, 3>>().data()); };
        const auto within = [&](const char* key, double low, double high) {
            return std::clamp(view.at(key).get<double>(), low, high);
        };
        framing_ = {static_cast<Layout>(within("layout", 0, 3)), static_cast<int>(within("axis", 0, 2)),
                    within("zoom", Framing::leastZoom, Framing::mostZoom), point("pan"), view.at("crosshair")};
        cursor_ = point("cursor");
        keepCursor_ = true;
        lastShown_.clear();
        scene_.radiological = view.at("radiological");
        scene_.style = view.at("style");
        std::erase_if(scene_.layers, [](const Layer& layer) { return !layer.file.empty(); });
        showMap(view.at("map"));
        for (const Layer& layer : view.at("layers").get<std::vector<Layer>>()) {
            if (layer.file.empty()) restoredUnderlay_ = layer;
            else loadLayer(layer, true);
        }
        Q_EMIT layersChanged();
    } catch (const nlohmann::json::exception& error) {
        Q_EMIT messages_.notice(QString("The saved view is damaged, and was not restored in full: ") + error.what());
    }
}

} // namespace gui
} // namespace boldscope
