#include "app/figure/scene.hpp"

namespace boldscope {
namespace {

/// The values that are not 0 among about `count` evenly spaced ones.
std::vector<float> nonZeroSample(const std::vector<float>& values, std::size_t count) {
    std::vector<float> sample;
    for (std::size_t i = 0; i < values.size(); i += (values.size() / count) | 1) {
        if (values[i] != 0) sample.push_back(values[i]);
    }
    return sample;
}

/// With a range that suits the brain, and not the brighter fat around it.
Layer anatomyLayer(std::string name, Shared<Image> image, const Mask& brain) {
    const Transform toVoxels = image->geometry.toWorld.inverse();
    std::vector<float> sample;
    for (Index slot = 0; slot < brain.size(); slot += (brain.size() / 3000) | 1) {
        const Index voxel = image->geometry.nearest(toVoxels * brain.geometry.worldOf(brain.voxels[slot]));
        if (voxel >= 0) sample.push_back(image->values[voxel]);
    }
    return {std::move(name), std::move(image), "grey", 0, std::max(1.3F * quantile(sample, 0.95), 1e-6F)};
}

/// The T1, the template or the mean image, whichever suits the map.
std::pair<const char*, Shared<Image>> underlayOf(const Results& results, const Mask& brain) {
    const Anatomy* anatomy = results.anatomy.get();
    if (brain.geometry.space == Space::Mni)
        return {"Template", anatomy != nullptr && anatomy->normalised ? anatomy->underlay : standardTemplate(false)};
    if (anatomy != nullptr && anatomy->t1ToRun) return {"T1", anatomy->steps[0].target};
    return {results.plans ? "Mean image" : "Mask", results.masked->mean};
}

Shared<DrawnMask> drawn(const Shared<Mask>& mask, const Shared<DrawnMask>& known) {
    return known && known->mask == mask ? known : std::make_shared<const DrawnMask>(mask);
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

Overlay::Overlay(const Results& results, const MapResult& result, Shared<DrawnMask> mask)
    : analysed(std::move(mask)), z(result.map, &result.map->z), colour(z), survives(z->size()), title(result.title()),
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
    effectScale = {hasEffect ? (results.masked->hasBaseline ? "effect, %" : "effect") : "z", 0,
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

Scene sceneOf(const Results& results, const MapResult& result, const Scene& earlier) {
    const auto analysed = drawn(result.mask, earlier.overlay ? earlier.overlay->analysed : nullptr);
    // A group's mask is often a box, and a user's may be one region.
    const auto outline = result.mask->geometry.space == Space::Mni ? drawn(standardBrain(), earlier.outline) : analysed;
    const Mask& brain = *outline->mask;
    constexpr double smallestBrainMm3 = 300e3;
    const bool isBrain = static_cast<double>(brain.size()) * brain.geometry.voxelVolume() > smallestBrainMm3;
    const auto [name, image] = underlayOf(results, brain);
    std::vector<Layer> layers = earlier.layers;
    if (outline != earlier.outline || layers[0].image != image)
        layers = {image == results.masked->mean ? Layer::of(name, image) : anatomyLayer(name, image, brain)};
    return {.layers = std::move(layers),
            .overlay = std::make_shared<const Overlay>(results, result, analysed),
            .outline = outline,
            .brain = isBrain ? outline->bounds : brain.geometry.bounds(),
            .oriented = result.mask->geometry.space != Space::Unknown};
}

Scene sceneOf(const Registered& step) {
    Scene scene{.layers = {Layer::of("Target", step.target), Layer::of("Contours", step.moved, "warm")},
                .brain = step.brain};
    scene.layers[1].contours = true;
    return scene;
}

} // namespace boldscope
