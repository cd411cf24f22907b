#pragma once

#include "app/report/scene.hpp"

namespace boldscope {

/// A grid of pixels in a scene's space, at right angles to x (sagittal), y (coronal) or z (axial).
struct Plane {
    int axis = 2;
    Point centre;
    Point right; ///< This and `down` are the steps from one pixel to the next.
    Point down;
    int width = 0;
    int height = 0;

    Plane() = default;
    /// Makes a plane through `middle`. Neurological views have the subject's left on the left. Sagittal ones face left.
    Plane(int normalAxis, const Point& middle, double mmPerPixel, int columns, int rows, bool radiological);

    /// Returns the millimetres of a point in pixels.
    Point worldAt(double x, double y) const { return centre + (x - width / 2.0) * right + (y - height / 2.0) * down; }
    /// Returns where a point falls in the plane, in pixels.
    Eigen::Vector2d pixelOf(const Point& world) const {
        return {width / 2.0 + (world - centre).dot(right) / right.squaredNorm(),
                height / 2.0 + (world - centre).dot(down) / down.squaredNorm()};
    }
    /// Returns the letters for the left, right, top and bottom edges.
    std::array<char, 4> edgeLetters() const;
    /// Returns a box's width and height in such a plane, in millimetres.
    static Eigen::Vector2d extentOf(const Eigen::AlignedBox3d& box, int normalAxis);
};

/// Draws the layers and the map where they cut a plane.
Picture drawSlice(const Scene& scene, const Plane& plane);
/// Draws the strongest survivor along each line of sight, over the brain's outline.
Picture drawProjection(const Scene& scene, const Plane& plane);

/// One slice of a lightbox.
struct Tile {
    Plane plane;
    Picture picture;
};

/// Draws evenly spaced slices through the brain, each cut down to it by the window-gather kernel.
std::vector<Tile> drawLightbox(Backend& backend, const Scene& scene, int axis, int count, double mmPerPixel);

} // namespace boldscope
