#pragma once

#include "app/figure/scene.hpp"

namespace boldscope {

/// A grid of pixels in the world, at right angles to x (sagittal), y (coronal) or z (axial).
struct Plane {
    int axis = 2;
    Point centre;
    Point right; ///< one pixel's step
    Point down;
    int width = 0;
    int height = 0;

    Plane() = default;
    /// Neurological views have the subject's left on the left. Sagittal ones face left.
    Plane(int normalAxis, const Point& middle, double mmPerPixel, int columns, int rows, bool radiological);

    Point worldAt(double x, double y) const { return centre + (x - width / 2.0) * right + (y - height / 2.0) * down; }
    Eigen::Vector2d pixelOf(const Point& world) const {
        return {width / 2.0 + (world - centre).dot(right) / right.squaredNorm(),
                height / 2.0 + (world - centre).dot(down) / down.squaredNorm()};
    }
    /// The letters for the left, right, top and bottom edges.
    std::array<char, 4> edgeLetters() const;
    /// A box's width and height in such a plane, in millimetres.
    static Eigen::Vector2d extentOf(const Eigen::AlignedBox3d& box, int normalAxis);
};

Picture drawSlice(const Scene& scene, const Plane& plane);
/// The strongest survivor along each line of sight, over the brain's outline.
Picture drawProjection(const Scene& scene, const Plane& plane);

struct Tile {
    Plane plane;
    Picture picture;
};

/// Evenly spaced slices through the brain, each cut down to it by the window-gather kernel.
std::vector<Tile> drawLightbox(Backend& backend, const Scene& scene, int axis, int count, double mmPerPixel);

} // namespace boldscope
