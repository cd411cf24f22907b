#pragma once

#include "gui/model/session.hpp"

namespace boldscope::gui {

enum class Layout { FourViews, OneSlice, Lightbox, GlassBrain };

/// What the viewer shows, and from where.
class ViewState : public QObject {
    Q_OBJECT
public:
    struct Framing {
        static constexpr double leastZoom = 0.5;
        static constexpr double mostZoom = 16;
        Layout layout = Layout::FourViews;
        int axis = 2; ///< of the single slice, the lightbox and the slice keys
        double zoom = 1;
        Point pan = Point::Zero();
        bool crosshair = true;
    };

    /// All that a figure shows, by value, so that any thread can draw it.
    struct Shot {
        Scene scene;
        Framing framing;
        Point cursor = Point::Zero();
        QString title;
    };

    explicit ViewState(Session& session);

    Shot shot() const;

    /// The analysis with the user's layers and style, or else the preview.
    const Scene& scene() const { return preview_ ? *preview_ : scene_; }
    const Scene& ownScene() const { return scene_; }
    const Framing& framing() const { return framing_; }
    const Point& cursor() const { return cursor_; }
    /// The cluster, from 1, whose mean series is plotted; 0 for the cursor's voxel.
    int selectedCluster() const { return selectedCluster_; }

    void setCursor(const Point& world);
    void stepSlice(int axis, int steps);
    void selectCluster(int number);
    void goToNextPeak(int direction);
    void frame(const std::function<void(Framing&)>& change);
    void edit(const std::function<void(Scene&)>& change);
    void addLayer(const Path& file);
    /// Shows something else than the map for a while, such as a scan or a registration.
    void preview(const QString& title, std::optional<Scene> scene);

    std::string saved() const;
    void restore(const QString& json);

Q_SIGNALS:
    void cursorMoved();
    void sceneChanged();
    void layersChanged();

private:
    void takeResults();
    void loadLayer(Layer described, bool keepRange);

    Session& session_;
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
