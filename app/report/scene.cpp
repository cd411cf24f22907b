#include "app/report/scene.hpp"

#include "app/workflows/anatomy.hpp"

namespace boldscope {
namespace {

/// Returns the values that are not 0 among about `count` evenly spaced ones.
std::vector<float> nonZeroSample(const std::vector<float>& values, std::size_t count) {
    std::vector<float> sample;
    for (std::size_t i = 0; i < values.size(); i += (values.size() / count) | 1) {
        if (values[i] != 0) sample.push_back(values[i]);
    }
    return sample;
}

/// Makes a layer with a range that suits what lies in the middle of a box, and not the brighter fat around the brain.
Layer anatomyLayer(std::string name, const PlacedImage& placed, const Eigen::AlignedBox3d& brain) {
    constexpr int samplesPerAxis = 14;
    constexpr double middleShare = 0.55;
    Layer layer{.name = std::move(name), .image = placed.image, .fromScene = placed.fromScene};
    const Route toVoxels = layer.toVoxels(placed.fromScene.from());
    const Geometry cube{{samplesPerAxis, samplesPerAxis, samplesPerAxis}};
    std::vector<float> sample{0};
    for (Index i = 0; i < cube.shape.voxels(); ++i) {
        const Point offset =
            middleShare / samplesPerAxis * (cube.worldOf(i) - cube.centre()).cwiseProduct(brain.sizes());
        const Index voxel = placed.image->geometry.nearest(toVoxels(brain.center() + offset));
        if (voxel >= 0) sample.push_back(placed.image->values[voxel]);
    }
    layer.high = std::max(1.25F * quantile(sample, 0.97), 1e-6F);
    return layer;
}

/// Makes a layer of how much larger each part of the subject's brain is than its size as a whole would make it.
Layer jacobianLayer(const Warp& warp, const Domain& brain) {
    constexpr float mostDoublings = 2;
    std::vector<float> doublings(brain.size());
    parallelFor(brain.size(), [&](Index slot) {
        const double volume = warp.jacobianAt(brain.geometry.worldOf(brain.voxels[slot]));
        doublings[slot] = std::max(static_cast<float>(std::log2(std::max(volume, 0.01))), 0.01F - mostDoublings);
    });
    return {.name = "Jacobian, log2",
            .image = std::make_shared<const Image>(brain.unpack(doublings)),
            .low = -mostDoublings,
            .high = mostDoublings};
}

/// Returns the template, the T1 or the mean image, whichever suits a map in this space.
std::pair<const char*, PlacedImage> underlayOf(const Analysis& analysis, const ThresholdedMap& result,
                                               Sources& sources) {
    const auto* anatomy = analysis.part<Anatomy>();
    const Space& space = result.domain->geometry.space;
    if (result.isNormalised() && anatomy->standard) return {"Template", {(*anatomy->standard)->brain, Mapping(space)}};
    if (space.isMni()) return {"Template", {standardBrain(sources), Mapping::byHeaders(space, Space::standard())}};
    if (anatomy != nullptr && anatomy->subject && anatomy->goodT1() != nullptr)
        return {"T1", {anatomy->subject->image(), anatomy->goodT1()->t1ToRun.inverse()}};
    return {analysis.mask->tsnr ? "Mean image" : "Mask", {analysis.mask->mean, Mapping(space)}};
}

/// Returns what else than the template a normalised map can be shown on.
std::vector<Layer> ownUnderlays(const Analysis& analysis, const ThresholdedMap& result, const Domain& brain) {
    const auto* anatomy = analysis.part<Anatomy>();
    if (!result.isNormalised()) return {};
    const Eigen::AlignedBox3d box = brain.bounds();
    std::vector layers{anatomyLayer("Mean image", {analysis.mask->mean, result.toData}, box)};
    if (const auto& subject = anatomy->subject) {
        layers.push_back(anatomyLayer("Subject's T1", {subject->image(), subject->fromTemplate()}, box));
        layers.push_back(jacobianLayer(*subject->fit->warp, brain));
    }
    return layers;
}

Shared<DrawnDomain> drawn(const Shared<Domain>& domain, const Shared<DrawnDomain>& known) {
    return known && known->domain == domain ? known : std::make_shared<const DrawnDomain>(domain);
}

} // namespace

Layer Layer::of(std::string name, Shared<Image> image, std::string colours) {
    const std::vector<float> sample = nonZeroSample(image->values, 30000);
    const float least = std::min(0.F, quantile(sample, 0.02));
    const float most = quantile(sample, 0.995);
    const bool isMask = most == quantile(sample, 0);
    return {std::move(name), std::move(image), std::move(colours), least,
            std::max(most * (isMask ? 2.5F : 1.1F), least + 1e-6F)};
}

void Layer::placeWith(const Analysis& analysis, const ThresholdedMap& map) {
    if (file.empty()) return;
    const auto* anatomy = analysis.part<Anatomy>();
    const T1Registration* t1 = anatomy != nullptr ? anatomy->goodT1() : nullptr;
    const Geometry& runs = analysis.mask->domain.geometry;
    const ImageHome home = homeOf(image->geometry, runs,
                                  t1 != nullptr && anatomy->subject ? &anatomy->subject->t1->image.geometry : nullptr);
    const bool inTemplate = anatomy != nullptr && anatomy->inTemplate;
    // Templates often lack MNI's code, so beside normalised maps only an image with a scanner's is taken for the runs'.
    const bool isOfRuns = image->geometry.sameGrid(runs) || image->geometry.space.code == WorldCode::Scanner;
    Mapping mapping = isOfRuns ? map.toData : Mapping(map.toData.from());
    if (home == ImageHome::T1) mapping = map.toData.then(t1->t1ToRun.inverse());
    if (home == ImageHome::Template && inTemplate)
        mapping = map.isNormalised() ? Mapping(map.toData.from()) : (*anatomy->inTemplate)->templateToRun.inverse();
    isElsewhere = home == ImageHome::Template && !inTemplate && runs.space.code == WorldCode::Scanner;
    fromScene = mapping.then(Mapping::byHeaders(mapping.to(), image->geometry.space));
}

Route Layer::toVoxels(const Space& scene) const {
    const Space& own = image->geometry.space;
    const bool headerDecides = !file.empty() || (scene.isMni() && own.isMni());
    const Mapping mapping = fromScene.value_or(headerDecides ? Mapping::byHeaders(scene, own) : Mapping(scene));
    return mapping.route(scene, own).then(image->geometry.toWorld.inverse());
}

Overlay::Overlay(const ThresholdedMap& result, Shared<DrawnDomain> drawn)
    : analysed(std::move(drawn)), z(result.map, &result.map->z), colour(z), survives(z->size()), title(result.title()),
      legend(result.thresholded->legend) {
    const Thresholded& thresholded = *result.thresholded;
    const Threshold& threshold = thresholded.threshold;
    for (const Cluster& cluster : thresholded.clusters)
        survivors.insert(survivors.end(), cluster.slots.begin(), cluster.slots.end());
    for (const int slot : survivors) survives[slot] = 1;
    sided = threshold.sided;
    byHeight = threshold.minVoxels == 1 && threshold.method <= Method::PermVoxel;
    const auto [least, most] = rangeOf(*z);
    const float peak = std::max(threshold.directed(least), threshold.directed(most));
    critical = std::isfinite(thresholded.criticalZ) ? static_cast<float>(thresholded.criticalZ) : peak;
    colourScale = {"z", critical, std::max(peak, critical + 1)};
    const bool hasEffect = !result.map->effect.empty();
    effect = {result.map, hasEffect ? &result.map->effect : z.get()};
    std::vector<float> sizes = nonZeroSample(*effect, 8000);
    for (float& size : sizes) size = std::abs(size);
    effectScale = {hasEffect ? (result.inPercent ? "effect, %" : "effect") : "z", 0,
                   std::max(quantile(sizes, 0.995), 1e-20F)};
}

void Overlay::limitTo(const std::function<bool(int)>& shown) {
    for (const int slot : survivors) survives[slot] = static_cast<char>(shown(slot));
    std::erase_if(survivors, [&](int slot) { return survives[slot] == 0; });
    byHeight = false;
}

void Overlay::colourBy(std::vector<float> values, const std::string& label, bool isSigned) {
    const auto [least, most] = rangeOf(values);
    colour = std::make_shared<const std::vector<float>>(std::move(values));
    colourScale = {label, 0, std::max({-least, most, 1e-20F}), isSigned};
}

Colour Overlay::colourOf(float value, const OverlayStyle& style) const {
    static const std::array maps{&ColourMap::named("warm"), &ColourMap::named("cool"), &ColourMap::named("red-yellow"),
                                 &ColourMap::named("blue-cyan"), &ColourMap::named("forest")};
    const Scale& range = scale(style);
    return maps[range.isSigned ? (style.classicColours ? 2 : 0) + (value < 0 ? 1 : 0) : 4]->at(
        (std::abs(value) - range.low) / (range.high - range.low));
}

std::vector<Overlay::Bar> Overlay::colourBars(const OverlayStyle& style) const {
    const Scale& range = scale(style);
    const auto barOf = [&](float from, float to) {
        Picture colours(128, 1);
        for (int x = 0; x < colours.width; ++x)
            colours.at(x, 0) = colourOf(std::lerp(from, to, (static_cast<float>(x) + 0.5F) / 128), style);
        return Bar{from, to, colours};
    };
    std::vector<Bar> bars;
    if (range.isSigned && sided != Sided::Positive) bars.push_back(barOf(-range.high, -range.low));
    if (!range.isSigned || sided != Sided::Negative) bars.push_back(barOf(range.low, range.high));
    return bars;
}

Scene sceneOf(const Analysis& analysis, const ThresholdedMap& result, const Scene& earlier) {
    const auto analysed = drawn(result.domain, earlier.overlay ? earlier.overlay->analysed : nullptr);
    const Space& space = result.domain->geometry.space;
    Sources unrecorded; // The template is only drawn here, and decides no result.
    // A group's mask is often a box, and a user's may be one region.
    const auto outline = space.isMni() ? drawn(standardBrainMask(unrecorded), earlier.outline) : analysed;
    const Domain& brain = *outline->domain;
    constexpr double smallestBrainMm3 = 300e3;
    const bool isBrain = static_cast<double>(brain.size()) * brain.geometry.voxelVolume() > smallestBrainMm3;
    const auto [name, placed] = underlayOf(analysis, result, unrecorded);
    std::vector<Layer> underlays = earlier.underlays;
    if (analysed != (earlier.overlay ? earlier.overlay->analysed : nullptr) || underlays[0].image != placed.image) {
        underlays = {placed.image == analysis.mask->mean
                         ? Layer::of(name, placed.image)
                         : anatomyLayer(name, placed, isBrain ? outline->bounds : brain.geometry.bounds())};
        underlays.append_range(ownUnderlays(analysis, result, brain));
    }
    // The same T1 may have been registered anew.
    underlays[0].fromScene = placed.fromScene;
    return {.layers = {underlays[0]},
            .underlays = underlays,
            .overlay = std::make_shared<const Overlay>(result, analysed),
            .outline = outline,
            .brain = isBrain ? outline->bounds : brain.geometry.bounds(),
            .space = space};
}

Scene sceneOf(const RegistrationCheck& check, bool showsTarget) {
    Layer lines = anatomyLayer("Contours", check.target, check.brain);
    lines.contours = {0.25F, 0.6F};
    if (const PlacedImage& white = check.whiteMatter; white.image)
        lines = {.name = "White matter", .image = white.image, .contours = {0.5F}, .fromScene = white.fromScene};
    lines.colours = "warm";
    return {.layers = {anatomyLayer("Image", showsTarget ? check.target : check.moved, check.brain), lines},
            .brain = check.brain,
            .space = check.moved.fromScene.from()};
}

} // namespace boldscope
