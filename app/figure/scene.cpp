#include "app/figure/scene.hpp"

namespace boldscope {
namespace {

/// Of a sample of the values that are not 0.
float nonZeroQuantile(const std::vector<float>& values, double share, bool magnitudes) {
    std::vector<float> sample;
    for (std::size_t i = 0; i < values.size(); i += (values.size() / 30000) | 1) {
        if (values[i] != 0) sample.push_back(magnitudes ? std::abs(values[i]) : values[i]);
    }
    return quantile(sample, share);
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
Layer underlayOf(const Results& results, const Mask& brain) {
    const Anatomy* anatomy = results.anatomy.get();
    if (brain.geometry.space == Space::Mni) {
        const bool normalised = anatomy != nullptr && anatomy->normalised;
        return anatomyLayer("Template", normalised ? anatomy->underlay : standardTemplate(false), brain);
    }
    if (anatomy != nullptr && anatomy->t1ToRun) return anatomyLayer("T1", anatomy->steps[0].target, brain);
    return Layer::of(results.plans ? "Mean image" : "Mask", results.masked->mean);
}

} // namespace

Layer Layer::of(std::string name, Shared<Image> image, std::string colours) {
    const float least = std::min(0.F, nonZeroQuantile(image->values, 0.02, false));
    const float most = nonZeroQuantile(image->values, 0.995, false);
    const bool isMask = most == nonZeroQuantile(image->values, 0, false);
    return {std::move(name), std::move(image), std::move(colours), least,
            std::max(most * (isMask ? 2.5F : 1.1F), least + 1e-6F)};
}

Overlay::Overlay(const Results& results, const MapResult& result, const std::function<bool(int)>& shown)
    : z(result.mask->unpack(result.map->z)), colour(z), analysed(result.mask->bounds()), title(result.title()),
      legend(result.thresholded->legend) {
    const Thresholded& thresholded = *result.thresholded;
    const Threshold& threshold = thresholded.threshold;
    for (int slot = 0; slot < result.mask->size(); ++slot) {
        if (thresholded.labels[slot] > 0 && (!shown || shown(slot))) survivors.push_back(result.mask->voxels[slot]);
    }
    survives = Mask{z.geometry, survivors}.filled();
    sided = threshold.sided;
    byHeight = !shown && threshold.minVoxels == 1 && threshold.method <= Method::PermVoxel;
    const auto [least, most] = std::ranges::minmax(result.map->z);
    const float peak = std::max(threshold.directed(least), threshold.directed(most));
    critical = std::isfinite(thresholded.criticalZ) ? static_cast<float>(thresholded.criticalZ) : peak;
    colourScale = {"z", critical, std::max(peak, critical + 1)};
    const bool hasEffect = !result.map->effect.empty();
    effect = hasEffect ? result.mask->unpack(result.map->effect) : z;
    effectScale = {hasEffect ? (results.masked->hasBaseline ? "effect, %" : "effect") : "z", 0,
                   std::max(nonZeroQuantile(effect.values, 0.995, true), 1e-20F)};
}

void Overlay::colourBy(const Mask& mask, const std::vector<float>& values, const std::string& label, bool isSigned) {
    colour = mask.unpack(values);
    const auto [least, most] = std::ranges::minmax(values);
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

Scene sceneOf(const Results& results, const MapResult& result) {
    // A group's mask is often a box, and a user's may be one region.
    const Shared<Mask> outline = result.mask->geometry.space == Space::Mni ? standardBrain() : result.mask;
    constexpr double smallestBrainMm3 = 300e3;
    const bool isBrain = static_cast<double>(outline->size()) * outline->geometry.voxelVolume() > smallestBrainMm3;
    return {.layers = {underlayOf(results, *outline)},
            .overlay = std::make_shared<const Overlay>(results, result),
            .outline = outline,
            .brain = isBrain ? outline->bounds() : outline->geometry.bounds(),
            .oriented = result.mask->geometry.space != Space::Unknown};
}

Scene sceneOf(const Registered& step) {
    Scene scene{.layers = {Layer::of("Target", step.target), Layer::of("Contours", step.moved, "warm")},
                .brain = step.brain};
    scene.layers[1].contours = true;
    return scene;
}

} // namespace boldscope
