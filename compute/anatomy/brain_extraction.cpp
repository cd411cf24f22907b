#include "compute/anatomy/brain_extraction.hpp"

#include "compute/preprocess/brain_mask.hpp"
#include "compute/preprocess/resampling.hpp"
#include "compute/preprocess/smoothing.hpp"
#include "compute/registration/warp_fit.hpp"

namespace boldscope {
namespace {

Domain grown(const Domain& domain, int steps) {
    const Image filled = domain.filled();
    std::vector<char> inside(filled.values.begin(), filled.values.end());
    for (int step = 0; step < steps; ++step) inside = dilated(inside, domain.geometry.shape);
    return Domain::where(domain.geometry, [&](int voxel) { return inside[voxel] != 0; });
}

/// Says whether the shell around the brain, where the skull and scalp should be, holds more than blank voxels.
bool hasScalp(const Image& t1, const Domain& inBrain, const Domain& withShell, const Transform& toT1) {
    constexpr double leastShareOfShell = 0.25;
    const float dimmest = 0.15F * tissueMedian(t1.values);
    const Transform toVoxels = t1.geometry.toWorld.inverse() * toT1;
    std::vector<int> shell;
    std::ranges::set_difference(withShell.voxels, grown(inBrain, 1).voxels, std::back_inserter(shell));
    const auto count = std::ranges::count_if(
        shell, [&](int voxel) { return t1.sample(toVoxels * inBrain.geometry.worldOf(voxel)) > dimmest; });
    return static_cast<double>(count) > leastShareOfShell * static_cast<double>(shell.size());
}

/// Returns the model's brain with a soft edge a little outside it. What is cut off here is lost to the later fit, which
/// can ignore a rim of dura.
Image generousMask(Backend& backend, const ModelHead& model, const Domain& around) {
    constexpr double edgeFwhmMm = 7;
    Image mask = model.brain.onGrid(around.geometry);
    for (float& value : mask.values) value = value > 0 ? 1 : 0;
    const Smoother smoother(backend, around, Point::Constant(edgeFwhmMm));
    mask = around.unpack(backend.downloadRow(smoother.fromVolumes(backend.upload(mask.values))));
    for (float& value : mask.values) value = std::clamp(5 * value - 0.25F, 0.F, 1.F);
    return mask;
}

} // namespace

ExtractedBrain extractBrain(Backend& backend, const Image& t1, const ModelHead& model) {
    // Heads are warped only as closely as their outlines need. One person's folds say nothing of another's.
    static constexpr std::array levels{
        WarpLevel{.spacingMm = 4, .iterations = 40},
        WarpLevel{.spacingMm = 2, .iterations = 25, .forceSigma = 2, .diffusion = 0.12F}};
    constexpr int shellSteps = 6;
    // The box is cut out at full resolution below, but all that finds it can work on larger voxels.
    const Volumes reduced = shrunk(backend, {t1.geometry, backend.upload(t1.values)}, 1.7);
    const Image coarse{reduced.geometry, backend.downloadRow(reduced.scans)};
    ExtractedBrain result{.match = coregister(backend, model.head, model.inBrain, coarse, {.affine = true})};
    if (result.match.flaw != Flaw::None) return {.image = t1, .match = result.match};
    const Transform& toT1 = result.match.transform;
    const Domain withShell = grown(model.inBrain, shellSteps);
    result.image = t1.onGrid(t1.geometry.partAround(withShell.bounds().transformed(toT1)));
    if (!hasScalp(coarse, model.inBrain, withShell, toT1)) return result;

    const WarpFit fit = fitWarp(backend, model.head, grown(model.inBrain, shellSteps / 2), coarse, toT1, levels);
    const Mapping toModel = Mapping(model.head.geometry.space, t1.geometry.space, Route(fit.warp).then(toT1)).inverse();
    const Geometry& box = result.image.geometry;
    const Image mask = generousMask(backend, model, withShell).interpolatedOn(box.coarsened(2), toModel);
    const Image onBox = mask.interpolatedOn(box, Mapping(box.space));
    std::ranges::transform(result.image.values, onBox.values, result.image.values.begin(), std::multiplies<>());
    return result;
}

} // namespace boldscope
