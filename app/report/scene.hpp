#pragma once

#include "app/report/picture.hpp"
#include "app/steps/registration_check.hpp"
#include "app/workflows/analysis.hpp"

// What a picture of a brain shows, in a form that the window and the report both draw.
namespace boldscope {

/// An image on any grid, drawn under the map. Values at or below `low` are see-through.
struct Layer {
    std::string name;
    Shared<Image> image;
    std::string colours = "grey";
    float low = 0;
    float high = 1;
    float opacity = 1;
    bool visible = true;
    /// If it has any, only the lines are drawn where it crosses these shares of its range.
    std::vector<float> contours;
    std::string file; ///< It is empty for a layer that the analysis made.
    /// It leads from the scene's space to the image's. It is needed unless they are the same, both are MNI, or the
    /// layer is a file of the user's, which is shown where its header puts it.
    std::optional<Mapping> fromScene;
    bool isElsewhere = false; ///< If so, it lies in a space that no mapping leads to, and is not drawn.

    /// Makes a layer with a range that shows the image well.
    static Layer of(std::string name, Shared<Image> image, std::string colours = "grey");
    /// Has one of the user's files follow a map through the analysis's registrations, if it lies in another space.
    void placeWith(const Analysis& analysis, const ThresholdedMap& map);
    /// Returns the route from a scene's millimetres to the image's voxels. Throws a SpaceMismatch if it has no way.
    Route toVoxels(const Space& scene) const;
};

/// The user's choices of how a map is drawn.
struct OverlayStyle {
    bool transparent =
        false;           ///< If so, it is coloured by effect, fades below the threshold, and survivors are outlined.
    bool smooth = false; ///< If so, it is interpolated and then thresholded.
    bool classicColours = false;
    float opacity = 1;
    bool visible = true;
};

/// A domain with what drawing needs to know of it. That takes a pass over the grid, so all maps on the domain share it.
struct DrawnDomain {
    explicit DrawnDomain(Shared<Domain> voxels)
        : domain(std::move(voxels)), slots(domain->slots()), bounds(domain->bounds()) {}

    Shared<Domain> domain;
    std::vector<int> slots;
    Eigen::AlignedBox3d bounds;
};

/// A thresholded map, ready to be drawn. It has a value for each slot of its domain.
struct Overlay {
    /// The range that colours span.
    struct Scale {
        std::string label;
        float low = 0;
        float high = 1;
        bool isSigned = true;
    };
    /// A colour bar, with the values at its ends.
    struct Bar {
        float from;
        float to;
        Picture colours;
    };

    Shared<DrawnDomain> analysed;
    Shared<std::vector<float>> z;
    Shared<std::vector<float>>
        colour; ///< A hard threshold is coloured by this, which is z unless the user chose another.
    Shared<std::vector<float>> effect; ///< A transparent one is coloured by this.
    std::vector<char> survives;
    std::vector<int> survivors; ///< These are the slots where `survives` is 1.
    Sided sided = Sided::Two;
    float critical = 0;
    bool byHeight = true; ///< If so, all that lies above `critical` survives.
    Scale colourScale;
    Scale effectScale;
    std::string title;
    std::string legend;

    /// `drawn` must be of the map's domain.
    Overlay(const ThresholdedMap& result, Shared<DrawnDomain> drawn);
    /// Hides the survivors whose slots fail the test.
    void limitTo(const std::function<bool(int slot)>& shown);
    /// Colours a hard threshold by other values than z.
    void colourBy(std::vector<float> values, const std::string& label, bool isSigned);
    /// Returns the grid of the map.
    const Geometry& grid() const { return analysed->domain->geometry; }
    /// Says whether voxels below the threshold are drawn faintly.
    bool fades(const OverlayStyle& style) const { return style.transparent && colourScale.isSigned; }
    /// Returns the values that decide the colours.
    const std::vector<float>& coloured(const OverlayStyle& style) const { return fades(style) ? *effect : *colour; }
    /// Returns their range.
    const Scale& scale(const OverlayStyle& style) const { return fades(style) ? effectScale : colourScale; }
    /// Returns the colour of one such value.
    Colour colourOf(float value, const OverlayStyle& style) const;
    /// Returns a bar for each sign that is shown, the negative first.
    std::vector<Bar> colourBars(const OverlayStyle& style) const;
};

/// Layers and a map in one space.
struct Scene {
    std::vector<Layer> layers; ///< The bottom one comes first.
    /// These are the layers that the analysis offers as the bottom one. The first is the default.
    std::vector<Layer> underlays;
    Shared<Overlay> overlay;
    OverlayStyle style;
    Shared<DrawnDomain> outline; ///< This is the brain that the 3-D view and the glass brain draw.
    Eigen::AlignedBox3d brain;   ///< Views are cropped to this box.
    Space space;                 ///< The box, the planes and the cursor count in this space.
    bool radiological = false;
    Colour background;
};

/// Returns one of an analysis's maps over the underlay that suits it. What an `earlier` scene from this function has of
/// the same domains and images is taken over.
Scene sceneOf(const Analysis& analysis, const ThresholdedMap& result, const Scene& earlier = {});
/// Returns a registration's moved image under the contours of its target: those of white matter, where they are known.
/// With `showsTarget` the target itself lies under them, so that changing between the two shows what moves.
Scene sceneOf(const RegistrationCheck& check, bool showsTarget = false);

} // namespace boldscope
