#pragma once

#include "app/analysis/results.hpp"
#include "app/figure/picture.hpp"

namespace boldscope {

/// An image on any grid, placed by world coordinates. Values at or below `low` are see-through.
struct Layer {
    std::string name;
    Shared<Image> image;
    std::string colours = "grey";
    float low = 0;
    float high = 1;
    float opacity = 1;
    bool visible = true;
    bool contours = false;                       ///< draw only the lines where it crosses two levels
    std::string file;                            ///< empty for one that the analysis made
    Transform fromWorld = Transform::Identity(); ///< to the image's own world, where that is another

    /// With a range that shows the image well.
    static Layer of(std::string name, Shared<Image> image, std::string colours = "grey");
};

struct OverlayStyle {
    bool transparent = false; ///< colour by effect, fade below the threshold, and outline what survives
    bool smooth = false;      ///< interpolate, and then threshold
    bool classicColours = false;
    float opacity = 1;
    bool visible = true;
};

/// A mask with what drawing needs to know of it. That takes a pass over the grid, so all maps on the mask share it.
struct DrawnMask {
    explicit DrawnMask(Shared<Mask> voxels) : mask(std::move(voxels)), slots(mask->slots()), bounds(mask->bounds()) {}

    Shared<Mask> mask;
    std::vector<int> slots;
    Eigen::AlignedBox3d bounds;
};

/// A thresholded map, ready to be drawn. Its values are those of the mask's voxels.
struct Overlay {
    Shared<DrawnMask> analysed;
    Shared<std::vector<float>> z;
    Shared<std::vector<float>> colour; ///< what the hard threshold is coloured by: z, unless something else was chosen
    Shared<std::vector<float>> effect; ///< what the transparent one is coloured by
    std::vector<char> survives;
    std::vector<int> survivors; ///< the slots where that is 1
    Sided sided = Sided::Two;
    float critical = 0;
    bool byHeight = true; ///< whether all that lies above `critical` survives

    struct Scale {
        std::string label;
        float low = 0;
        float high = 1;
        bool isSigned = true;
    };
    Scale colourScale;
    Scale effectScale;
    std::string title;
    std::string legend;

    Overlay(const Results& results, const MapResult& result, Shared<DrawnMask> mask);
    /// Hides the survivors whose slots fail the test.
    void limitTo(const std::function<bool(int slot)>& shown);
    void colourBy(std::vector<float> values, const std::string& label, bool isSigned);
    const Geometry& grid() const { return analysed->mask->geometry; }
    bool fades(const OverlayStyle& style) const { return style.transparent && colourScale.isSigned; }
    const std::vector<float>& coloured(const OverlayStyle& style) const { return fades(style) ? *effect : *colour; }
    const Scale& scale(const OverlayStyle& style) const { return fades(style) ? effectScale : colourScale; }
    Colour colourOf(float value, const OverlayStyle& style) const;

    struct Bar {
        float from;
        float to;
        Picture colours;
    };
    /// One for each sign that is shown, the negative first.
    std::vector<Bar> colourBars(const OverlayStyle& style) const;
};

struct Scene {
    std::vector<Layer> layers; ///< bottom first
    Shared<Overlay> overlay;
    OverlayStyle style;
    Shared<DrawnMask> outline; ///< the brain that the 3-D view and the glass brain draw
    Eigen::AlignedBox3d brain; ///< what views are cropped to
    bool radiological = false;
    bool oriented = true; ///< whether left and right are known
    Colour background;
};

/// What an `earlier` scene from this function has of the same masks and images is taken over.
Scene sceneOf(const Results& results, const MapResult& result, const Scene& earlier = {});
/// One image's contours over the other.
Scene sceneOf(const Registered& step);

} // namespace boldscope
