#include "compute/anatomy/template_fit.hpp"

#include "compute/preprocess/brain_mask.hpp"
#include "compute/registration/warp_fit.hpp"

namespace boldscope {
namespace {

/// Adds a warp to an affine match, unless that has a flaw.
TemplateFit warpedFrom(const Match& match, Backend& backend, const Image& standard, const Domain& inStandard,
                       const Image& moving, std::span<const WarpLevel> levels) {
    TemplateFit fit{.match = match};
    if (fit.match.flaw != Flaw::None) return fit;
    // A grid much finer than the template's has nothing more to match.
    while (levels.size() > 1 && 2 * levels.back().spacingMm < 0.99 * standard.geometry.voxelSize().minCoeff())
        levels = levels.first(levels.size() - 1);
    const auto [warp, folds] = fitWarp(backend, standard, inStandard, moving, fit.match.transform, levels);
    fit.warp = warp;
    if (folds > 0) fit.match.flaw = Flaw::Folded;
    return fit;
}

} // namespace

TemplateFit fitT1ToTemplate(Backend& backend, const Image& standard, const Domain& inStandard, const Image& brain,
                            const std::optional<Transform>& start) {
    static constexpr std::array levels{
        WarpLevel{.spacingMm = 4, .iterations = 40}, WarpLevel{.spacingMm = 2, .iterations = 45},
        WarpLevel{.spacingMm = 1, .iterations = 20, .diffusion = 0.1F, .stiffness = 0.07F}};
    const Match match = coregister(backend, standard, inStandard, brain, {.affine = true, .start = start});
    return warpedFrom(match, backend, standard, inStandard, brain, levels);
}

TemplateFit fitMeanToTemplate(Backend& backend, const Image& standard, const Domain& inStandard, const Image& mean,
                              const std::optional<Transform>& start) {
    static constexpr std::array levels{
        WarpLevel{.spacingMm = 4, .iterations = 15, .forceSigma = 3, .diffusion = 0.16F, .stiffness = 0.2F}};
    // At the brain's edge both images fall to 0, and inside it one is dark where the other is bright. A window across
    // the edge cannot match both, so the warp gets a template with an EPI's contrast.
    Image likeEpi = standard;
    const float usual = tissueMedian(standard.values);
    for (float& value : likeEpi.values) value = value > 0 ? std::clamp(1.55F - 0.6F * value / usual, 0.8F, 1.3F) : 0;
    const Match match =
        coregister(backend, standard, inStandard, mean, {.affine = true, .ignorePolarity = true, .start = start});
    return warpedFrom(match, backend, likeEpi, inStandard, mean, levels);
}

} // namespace boldscope
