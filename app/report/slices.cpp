#include "app/report/slices.hpp"

#include "compute/core/parallel.hpp"

#include <cstring>

namespace boldscope {
namespace {

/// Calls `visit(x, y, point in the grid's voxels)` for each pixel.
template <class Visit> void forPixels(const Plane& plane, const Route& toVoxels, const Visit& visit) {
    const Transform straight = toVoxels.affinePart();
    const Point step = straight.linear() * plane.right;
    parallelFor(plane.height, [&](Index y) {
        const Point start = plane.worldAt(0.5, static_cast<double>(y) + 0.5);
        Point point = straight * start;
        for (Index x = 0; x < plane.width; ++x, point += step)
            visit(x, y, toVoxels.isAffine() ? point : toVoxels(start + static_cast<double>(x) * plane.right));
    });
}

/// Paints the pixels whose class is higher than a neighbour's.
void outline(Picture& picture, const std::vector<char>& classes, const std::function<Colour(int)>& colourOf) {
    const Index width = picture.width;
    for (Index i = width; i + width < std::ssize(classes); ++i) {
        if (classes[i] > std::min({classes[i - 1], classes[i + 1], classes[i - width], classes[i + width]}))
            picture.pixels[i] = colourOf(classes[i]);
    }
}

void drawLayer(Picture& picture, const Layer& layer, const Space& space, const Plane& plane, bool isBase) {
    const ColourMap& colours = ColourMap::named(layer.colours);
    const float scale = 1 / (layer.high - layer.low);
    std::vector<char> bands(!layer.contours.empty() ? picture.pixels.size() : 0);
    forPixels(plane, layer.toVoxels(space), [&](Index x, Index y, const Point& point) {
        const Index voxel = isBase || !bands.empty() ? 0 : layer.image->geometry.nearest(point);
        if (voxel < 0) return;
        const bool interpolate = isBase || !bands.empty() || layer.colours == "grey";
        const float value = interpolate ? layer.image->sample(point) : layer.image->values[voxel];
        const float share = (value - layer.low) * scale;
        if (!(share > 0) || value == 0) return;
        if (!bands.empty())
            bands[y * plane.width + x] =
                static_cast<char>(std::ranges::count_if(layer.contours, [=](float level) { return share > level; }));
        else picture.at(x, y) = picture.at(x, y).blendedWith(colours.at(share), layer.opacity);
    });
    outline(picture, bands, [&](int band) { return colours.at(band == std::ssize(layer.contours) ? 0.85F : 0.35F); });
}

/// Air is what has no tissue on both sides of it, along its row or its column. Bone and fluid are as dark, but stay.
void paintAir(Picture& picture, Colour air) {
    constexpr int dimmestTissue = 40;
    std::vector<char> inHead(picture.pixels.size());
    const auto enclose = [&](Index first, Index step, Index count) {
        const auto isTissue = [&](Index i) {
            const Colour pixel = picture.pixels[first + i * step];
            return std::max({pixel.red, pixel.green, pixel.blue}) >= dimmestTissue;
        };
        Index start = 0;
        while (start < count && !isTissue(start)) ++start;
        while (count > start && !isTissue(count - 1)) --count;
        for (Index i = start; i < count; ++i) inHead[first + i * step] = 1;
    };
    for (Index y = 0; y < picture.height; ++y) enclose(y * picture.width, 1, picture.width);
    for (Index x = 0; x < picture.width; ++x) enclose(x, picture.width, picture.height);
    for (std::size_t i = 0; i < inHead.size(); ++i) picture.pixels[i] = inHead[i] != 0 ? picture.pixels[i] : air;
}

void drawOverlay(Picture& picture, const Overlay& overlay, const OverlayStyle& style, const Plane& plane) {
    const bool fading = overlay.fades(style);
    const Geometry& grid = overlay.grid();
    const std::vector<int>& slots = overlay.analysed->slots;
    const std::vector<float>& z = *overlay.z;
    const std::vector<float>& coloured = overlay.coloured(style);
    const Threshold sides{.sided = overlay.sided};
    std::vector<char> surviving(fading ? picture.pixels.size() : 0);
    forPixels(plane, grid.toWorld.inverse(), [&](Index x, Index y, const Point& point) {
        const Index voxel = grid.nearest(point);
        const int slot = voxel < 0 ? -1 : slots[voxel];
        if (slot < 0 || z[slot] == 0) return;
        const auto valueOf = [&](const auto& values) {
            const auto at = [&](Index other) {
                return slots[other] < 0 ? 0 : static_cast<float>(values[slots[other]]);
            };
            return style.smooth ? grid.interpolate(point, at) : at(voxel);
        };
        const float height = sides.directed(valueOf(z));
        const bool survives = style.smooth
                                  ? height > overlay.critical && (overlay.byHeight || valueOf(overlay.survives) > 0.1F)
                                  : overlay.survives[slot] != 0;
        if (!survives && !fading) return;
        const float strength =
            survives ? 1 : 0.8F * std::pow(std::clamp(height / std::max(overlay.critical, 1e-6F), 0.F, 1.F), 2.F);
        const float value = overlay.colourScale.isSigned ? valueOf(coloured) : coloured[slot];
        picture.at(x, y) = picture.at(x, y).blendedWith(overlay.colourOf(value, style), strength * style.opacity);
        if (fading) surviving[y * plane.width + x] = static_cast<char>(survives);
    });
    outline(picture, surviving, [](int) { return Colour{}; });
}

/// Pixels of the given size, on the near face of the brain's box.
Plane latticeOver(const Scene& scene, int axis, double spacing) {
    const Eigen::Vector2i size = (Plane::extentOf(scene.brain, axis) / spacing).cast<int>().array() + 1;
    Point front = scene.brain.center();
    front[axis] = scene.brain.min()[axis];
    return {axis, front, spacing, size.x(), size.y(), scene.radiological};
}

/// The share of each line of sight through the box that lies in the brain.
Image thicknessBehind(const Plane& lattice, const Scene& scene) {
    const Geometry& grid = scene.outline->domain->geometry;
    const std::vector<int>& slots = scene.outline->slots;
    const double spacing = lattice.right.norm();
    const int steps = static_cast<int>(scene.brain.sizes()[lattice.axis] / spacing) + 1;
    const Point step = grid.toWorld.inverse().linear().col(lattice.axis) * spacing;
    Image thickness{{{lattice.width, lattice.height, 1}}, std::vector<float>(Index{lattice.width} * lattice.height)};
    forPixels(lattice, grid.toWorld.inverse(), [&](Index x, Index y, Point point) {
        int hits = 0;
        for (int i = 0; i < steps; ++i, point += step) {
            if (const Index voxel = grid.nearest(point); voxel >= 0) hits += int{slots[voxel] >= 0};
        }
        thickness.values[y * lattice.width + x] = static_cast<float>(hits) / static_cast<float>(steps);
    });
    return thickness;
}

/// For each pixel, the slot of the strongest survivor whose shadow covers it, or −1.
std::vector<int> strongestBehind(const Plane& lattice, const Overlay& overlay) {
    const Geometry& grid = overlay.grid();
    const std::vector<float>& z = *overlay.z;
    Eigen::Matrix<double, 2, 3> toPixels;
    toPixels << lattice.right.transpose(), lattice.down.transpose();
    toPixels = toPixels * grid.toWorld.linear() / lattice.right.squaredNorm();
    const Eigen::Array2d origin = lattice.pixelOf(grid.worldOf(0));
    const Eigen::Array2d reach = toPixels.cwiseAbs().rowwise().sum() / 2;
    std::vector<int> strongest(Index{lattice.width} * lattice.height, -1);
    for (const int slot : overlay.survivors) {
        const int voxel = overlay.analysed->domain->voxels[slot];
        const Eigen::Array2d centre = origin + (toPixels * grid.place(voxel).cast<double>()).array();
        const Eigen::Array2i first = (centre - reach + 0.5).cast<int>().max(0);
        const Eigen::Array2i end =
            (centre + reach + 0.5).cast<int>().min(Eigen::Array2i(lattice.width, lattice.height));
        for (Index y = first.y(); y < end.y(); ++y) {
            for (Index x = first.x(); x < end.x(); ++x) {
                int& best = strongest[y * lattice.width + x];
                if (best < 0 || std::abs(z[slot]) > std::abs(z[best])) best = slot;
            }
        }
    }
    return strongest;
}

} // namespace

Plane::Plane(int normalAxis, const Point& middle, double mmPerPixel, int columns, int rows, bool radiological)
    : axis(normalAxis), centre(middle),
      right(mmPerPixel * (axis == 0 ? Point(0, -1, 0) : Point(radiological ? -1 : 1, 0, 0))),
      down(-mmPerPixel * Point::Unit(axis == 2 ? 1 : 2)), width(columns), height(rows) {}

std::array<char, 4> Plane::edgeLetters() const {
    const auto letter = [](const Point& direction) {
        Index along = 0;
        direction.cwiseAbs().maxCoeff(&along);
        return (direction[along] > 0 ? "RAS" : "LPI")[along];
    };
    return {letter(-right), letter(right), letter(-down), letter(down)};
}

Eigen::Vector2d Plane::extentOf(const Eigen::AlignedBox3d& box, int normalAxis) {
    return {box.sizes()[normalAxis == 0 ? 1 : 0], box.sizes()[normalAxis == 2 ? 1 : 2]};
}

Picture drawSlice(const Scene& scene, const Plane& plane) {
    Picture picture(plane.width, plane.height);
    if (picture.pixels.empty()) return picture;
    for (const Layer& layer : scene.layers) {
        if (layer.visible && !layer.isElsewhere)
            drawLayer(picture, layer, scene.space, plane, &layer == scene.layers.data());
    }
    if (scene.background != Colour{}) paintAir(picture, scene.background);
    if (scene.overlay && scene.style.visible) drawOverlay(picture, *scene.overlay, scene.style, plane);
    return picture;
}

Picture drawProjection(const Scene& scene, const Plane& plane) {
    Picture picture(plane.width, plane.height, scene.background);
    if (!scene.overlay || picture.pixels.empty()) return picture;
    const Overlay& overlay = *scene.overlay;
    const double voxelMm = overlay.grid().voxelSize().minCoeff();
    const Plane coarse = latticeOver(scene, plane.axis, scene.brain.sizes().maxCoeff() / 100);
    const Plane fine = latticeOver(scene, plane.axis, voxelMm / 2);
    const Image thickness = thicknessBehind(coarse, scene);
    const std::vector<int> strongest = strongestBehind(fine, overlay);
    const Geometry fineGrid{{fine.width, fine.height, 1}};
    const Colour ink = scene.background == Colour{} ? Colour{255, 255, 255} : Colour{};

    std::vector<char> inside(picture.pixels.size());
    parallelFor(std::ssize(inside), [&](Index pixel) {
        const Index row = pixel / plane.width;
        const Point world =
            plane.worldAt(static_cast<double>(pixel % plane.width) + 0.5, static_cast<double>(row) + 0.5);
        const auto placeOn = [&](const Plane& lattice) {
            const Eigen::Vector2d place = lattice.pixelOf(world);
            return Point(place.x() - 0.5, place.y() - 0.5, 0);
        };
        const float share = thickness.sample(placeOn(coarse));
        inside[pixel] = static_cast<char>(share > 0.06F);
        if (const Index ray = fineGrid.nearest(placeOn(fine)); ray >= 0 && strongest[ray] >= 0)
            picture.pixels[pixel] = overlay.colourOf(overlay.coloured(scene.style)[strongest[ray]], scene.style);
        else if (share > 0) picture.pixels[pixel] = scene.background.blendedWith(ink, 0.22F * share);
    });
    outline(picture, inside, [&](int) { return scene.background.blendedWith(ink, 0.6F); });
    return picture;
}

std::vector<Tile> drawLightbox(Backend& backend, const Scene& scene, int axis, int count, double mmPerPixel) {
    static_assert(sizeof(Colour) == sizeof(float), "the kernel moves a pixel as one value");
    const Eigen::Vector2i window = (Plane::extentOf(scene.brain, axis) / mmPerPixel).cast<int>().cwiseMax(1);
    // Outlines need their neighbours, so each slice is drawn with a rim that is then cut off.
    constexpr int rim = 2;
    const auto stack = hostBuffer(Index{count} * (window.y() + 2 * rim), window.x() + 2 * rim);
    std::vector<Tile> tiles(count);
    std::vector<std::array<int, 2>> corners(count);
    const bool hasMap = scene.overlay && scene.brain.intersects(scene.overlay->analysed->bounds);
    const auto range = hasMap ? scene.brain.intersection(scene.overlay->analysed->bounds) : scene.brain;
    parallelFor(count, [&](Index tile) {
        const int i = static_cast<int>(tile);
        Point centre = scene.brain.center();
        centre[axis] = std::round(std::lerp(range.min()[axis], range.max()[axis], 0.08 + 0.84 * (i + 0.5) / count));
        const Picture slice = drawSlice(
            scene, {axis, centre, mmPerPixel, window.x() + 2 * rim, window.y() + 2 * rim, scene.radiological});
        for (Index y = 0; y < slice.height; ++y)
            std::memcpy(stack.row(Index{i} * slice.height + y), &slice.pixels[y * slice.width],
                        slice.width * sizeof(Colour));
        corners[i] = {rim, i * slice.height + rim};
        tiles[i] = {{axis, centre, mmPerPixel, window.x(), window.y(), scene.radiological}, {window.x(), window.y()}};
    });
    const auto windows = gatherWindows(backend, backend.upload(stack), corners, window.x(), window.y());
    for (int i = 0; i < count; ++i)
        std::memcpy(static_cast<void*>(tiles[i].picture.pixels.data()), windows.row(i),
                    windows.columns * sizeof(Colour));
    return tiles;
}

} // namespace boldscope
