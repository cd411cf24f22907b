#pragma once

#include "gui/model/tasks.hpp"

namespace boldscope::gui {

/// The ways in which the viewer arranges slices.
enum class Layout { FourViews, OneSlice, Lightbox, GlassBrain };

/// What the viewer shows, and from where. Which map it wants is part of every request for an analysis.
class ViewState : public QObject {
    Q_OBJECT
public:
    /// How the slices are laid out, enlarged and shifted.
    struct Framing {
        static constexpr double leastZoom = 0.5;
        static constexpr double mostZoom = 16;
        Layout layout = Layout::FourViews;
        int axis = 2; ///< The single slice, the lightbox and the slice keys go along this axis.
        double zoom = 1;
        Point pan = Point::Zero();
        bool crosshair = true;
    };

    /// All that a figure shows, by value, so that any thread can draw it.
    struct Shot {
        Scene scene;
        Framing framing;
        Point cursor = Point::Zero(); ///< It is in the scene's space.
        QString title;
    };

    ViewState(Messages& messages, Tasks& tasks);

    /// Returns the name of the map that the user has chosen. It is empty for the first.
    const std::string& wantedMap() const { return wantedMap_; }
    /// Says whether the map of transients is wanted in its place for the moment.
    bool wantsTransients() const { return wantsTransients_; }
    /// Chooses a map by its name.
    void showMap(const std::string& name);
    /// Says whether the panel of transients is visible. The chosen map comes back when it no longer is.
    void showTransients(bool visible);
    /// Returns the map on screen, or null.
    const ThresholdedMap* shown() const { return tasks_.analysis() ? tasks_.analysis()->maps.data() : nullptr; }

    /// Returns what is on screen now.
    Shot shot() const;
    /// Returns the preview if there is one, and otherwise the analysis with the user's layers and style.
    const Scene& scene() const { return preview_ ? *preview_ : scene_; }
    /// Returns the latter in either case.
    const Scene& ownScene() const { return scene_; }
    const Framing& framing() const { return framing_; }
    /// Returns the cursor, which is in the space of the map on screen.
    Position cursor() const { return {cursor_, scene_.space}; }
    /// Returns the cluster, counted from 1, whose mean series is plotted, or 0 for the cursor's voxel.
    int selectedCluster() const { return selectedCluster_; }

    /// Moves the cursor to a point of the scene, or as near to it as the brain's surroundings reach.
    void setCursor(const Point& millimetres);
    /// Moves the cursor by whole voxels along an axis of the world.
    void stepSlice(int axis, int steps);
    /// Goes to the peak of a cluster, counted from 1.
    void selectCluster(int number);
    /// Goes to the peak of the next cluster, or with −1 of the one before.
    void goToNextPeak(int direction);
    /// Changes the framing.
    void frame(const std::function<void(Framing&)>& change);
    /// Changes the layers or the style.
    void edit(const std::function<void(Scene&)>& change);
    /// Puts one of the scene's `underlays` at the bottom, now and whenever a later analysis offers one of that name.
    void chooseUnderlay(const std::string& name);
    /// Reads an image, and adds it as a layer.
    void addLayer(const Path& file);
    /// Shows something else than the map for a while, such as a scan or a registration.
    void preview(const QString& title, std::optional<Scene> scene);

    /// Returns the view as JSON, for analysis.json.
    std::string saved() const;
    /// Takes such a view over, as far as it is not damaged.
    void restore(const QString& json);

Q_SIGNALS:
    void wantedMapChanged();
    void cursorMoved();
    void sceneChanged();
    void layersChanged();

private:
    void takeAnalysis();
    /// Makes the wanted underlay the bottom layer, and says whether that is another image than before.
    bool takeUnderlay();
    /// Lines the user's layers up with the map, and says whether any has appeared or vanished by that.
    bool placeLayers();
    void loadLayer(Layer described, bool keepRange);

    Messages& messages_;
    Tasks& tasks_;
    std::string wantedMap_;
    std::string wantedUnderlay_;
    bool wantsTransients_ = false;
    Scene scene_;
    std::optional<Scene> preview_;
    QString previewTitle_;
    Framing framing_;
    Point cursor_ = Point::Zero();
    int selectedCluster_ = 0;
    std::string lastShown_;
    bool keepCursor_ = false;
    std::optional<Layer> restoredUnderlay_;
};

} // namespace boldscope::gui
