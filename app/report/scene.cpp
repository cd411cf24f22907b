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

/// Makes a layer with a range that suits the brain, and not the brighter fat around it.
Layer anatomyLayer(std::string name, Shared<Image> image, const Domain& brain) {
    const Transform toVoxels = image->geometry.toWorld.inverse();
    std::vector<float> sample;
    for (Index slot = 0; slot < brain.size(); slot += (brain.size() / 3000) | 1) {
        const Index voxel = image->geometry.nearest(toVoxels * brain.geometry.worldOf(brain.voxels[slot]));
        if (voxel >= 0) sample.push_back(image->values[voxel]);
    }
    return {std::move(name), std::move(image), "grey", 0, std::max(1.3F * quantile(sample, 0.95), 1e-6F)};
}

/// Returns the template, the T1 or the mean image, whichever suits a map in this space.
std::pair<const char*, Shared<Image>> underlayOf(const Analysis& analysis, const ThresholdedMap& result,
                                                 Sources& sources) {
    const auto* anatomy = analysis.part<Anatomy>();
    if (result.isNormalised() && anatomy->standard) return {"Template", (*anatomy->standard)->check.target};
    if (result.domain->geometry.space.isMni()) return {"Template", standardHead(sources)};
    if (anatomy != nullptr && anatomy->goodT1() != nullptr) return {"T1", anatomy->goodT1()->check.target};
    return {analysis.mask->tsnr ? "Mean image" : "Mask", analysis.mask->mean};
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
    const ImageHome home = homeOf(image->geometry, runs, t1 != nullptr ? &t1->t1->geometry : nullptr);
    const bool inTemplate = anatomy != nullptr && anatomy->standard && (*anatomy->standard)->check.good;
    // Templates often lack MNI's code, so beside normalised maps only an image with a scanner's is taken for the runs'.
    const bool isOfRuns = image->geometry.sameGrid(runs) || image->geometry.space.code == WorldCode::Scanner;
    Mapping mapping = isOfRuns ? map.toData : Mapping(map.toData.from());
    if (home == ImageHome::T1) mapping = map.toData.then(t1->t1ToRun.inverse());
    if (home == ImageHome::Template && inTemplate)
        mapping = map.toData.then((*anatomy->standard)->templateToRun.inverse());
    isElsewhere = home == ImageHome::Template && !inTemplate && runs.space.code == WorldCode::Scanner;
    fromScene = mapping.then(Mapping::byHeaders(mapping.to(), image->geometry.space));
}

Transform Layer::toVoxels(const Space& scene) const {
    const Space& own = image->geometry.space;
    const bool headerDecides = !file.empty() || (scene.isMni() && own.isMni());
    const Mapping mapping = fromScene.value_or(headerDecides ? Mapping::byHeaders(scene, own) : Mapping(scene));
    return image->geometry.toWorld.inverse() * mapping.affine(scene, own);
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
    const auto [name, image] = underlayOf(analysis, result, unrecorded);
    std::vector<Layer> layers = earlier.layers;
    if (outline != earlier.outline || layers[0].image != image)
        layers = {image == analysis.mask->mean ? Layer::of(name, image) : anatomyLayer(name, image, brain)};
    return {.layers = std::move(layers),
            .overlay = std::make_shared<const Overlay>(result, analysed),
            .outline = outline,
            .brain = isBrain ? outline->bounds : brain.geometry.bounds(),
            .space = space};
}

Scene sceneOf(const RegistrationCheck& check) {
    Scene scene{.layers = {Layer::of("Target", check.target), Layer::of("Contours", check.moved, "warm")},
                .brain = check.brain,
                .space = check.target->geometry.space};
    scene.layers[1].contours = true;
    return scene;
}

} // namespace boldscope
