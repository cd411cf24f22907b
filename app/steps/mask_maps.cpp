#include "app/steps/mask_maps.hpp"

#include "app/io/standard_space.hpp"
#include "app/steps/place_masks.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"
#include "compute/preprocess/brain_mask.hpp"

namespace boldscope {
namespace {

/// No human brain, even with a wide margin, is larger than this.
constexpr double largestBrainMm3 = 3e6;

/// For each voxel, this counts the maps that are not 0, and sums how far the maps differ from the first.
struct MapTally {
    Eigen::ArrayXf filled;
    Eigen::ArrayXf change;

    explicit MapTally(In maps) : filled(Eigen::ArrayXf::Zero(maps.columns)), change(filled) {
        constexpr Index stretch = 4096;
        parallelFor(divideUp(maps.columns, stretch), [&](Index part) {
            const Index first = part * stretch;
            const Index count = std::min(stretch, maps.columns - first);
            for (Index map = 0; map < maps.rows; ++map) {
                const auto own = Eigen::ArrayXf::Map(maps.row(map) + first, count);
                filled.segment(first, count) += (own != 0).cast<float>();
                change.segment(first, count) += (own - Eigen::ArrayXf::Map(maps.data + first, count)).abs();
            }
        });
    }
};

void noteShrinkingMaps(const Run& files, In maps, const MapTally& tally, Facts& facts) {
    constexpr double notableShare = 0.08;
    const auto all = static_cast<float>(maps.rows);
    const float most = all - std::max(1.F, all / 4);
    const Domain lost = Domain::where(
        files.grid(), [&](int voxel) { return tally.filled[voxel] >= most && tally.filled[voxel] < all; });
    const auto covered = static_cast<double>((tally.filled >= most).count());
    for (Index map = 0; map < maps.rows; ++map) {
        const auto blank = std::ranges::count_if(lost.voxels, [&](int voxel) { return maps.row(map)[voxel] == 0; });
        const double share = static_cast<double>(blank) / covered;
        if (share == 1) refuse("{}: holds no data", files.nameOfScan(map));
        if (!(share > notableShare)) continue;
        facts.push_back({"Lost coverage",
                         fmt::format("one map has no data in {:.0f}% of the voxels that most have, so nobody is tested "
                                     "there",
                                     100 * share),
                         files.nameOfScan(map), true, "mask",
                         share > 3 * notableShare ? Urgency::Grave : Urgency::Look});
    }
}

/// Returns the brain of maps that were never masked, if their spread shows it. Air varies much less than the brain in
/// raw units, and much more in percent. The corners of a grid are air, and its middle is brain.
std::optional<Image> brainBySpread(const Geometry& grid, const MapTally& tally) {
    constexpr float leastContrast = 3;
    std::vector<float> corners;
    std::vector<float> middle;
    for (int voxel = 0; voxel < grid.shape.voxels(); ++voxel) {
        const Point outward = ((grid.place(voxel).cast<double>().array() + 0.5) / grid.extent().array() - 0.5).abs();
        if (outward.minCoeff() > 0.38) corners.push_back(tally.change[voxel]);
        if (outward.maxCoeff() < 0.2) middle.push_back(tally.change[voxel]);
    }
    const float air = quantile(corners, 0.5);
    const float brain = quantile(middle, 0.5);
    if (std::min(air, brain) == 0 || std::max(air, brain) < leastContrast * std::min(air, brain)) return std::nullopt;
    const float between = std::sqrt(air * brain);
    Image likeBrain{grid, std::vector<float>(grid.shape.voxels())};
    // Air keeps a faint value, since brainMask takes zeros for a background that is already blank.
    std::ranges::transform(tally.change, likeBrain.values.begin(),
                           [=](float change) { return (change > between) == (brain > air) ? 1 : 0.01F; });
    return brainMask(likeBrain).filled();
}

/// Maps that were never masked have noise, or the faint tails of smoothing, all around the brain.
void leaveOutAir(Domain& domain, const MapTally& tally, StepContext& context) {
    constexpr float faintShare = 1e-3F;
    const Geometry& grid = domain.geometry;
    const auto bySpread = 2 * domain.size() > grid.shape.voxels() ? brainBySpread(grid, tally) : std::nullopt;
    const float faint = faintShare * quantile(domain.pack({tally.change.data(), tally.change.size() + 0UZ}), 0.9);
    const auto isAir = [&](int voxel) { return bySpread ? bySpread->values[voxel] == 0 : tally.change[voxel] < faint; };
    leaveOut(domain, "air, by how much the maps differ there", isAir, context.facts());
    if (static_cast<double>(domain.size()) * grid.voxelVolume() < largestBrainMm3) return;
    if (!grid.space.isMni()) {
        context.facts().push_back({"Air may be tested", "the maps have data in more than a brain's volume; give a mask",
                                   "they are not known to be in MNI space", true, "mask"});
        return;
    }
    const Image brain =
        standardBrainMask(context.sources())->filled().onGrid(grid, Mapping::byHeaders(grid.space, Space::standard()));
    leaveOut(
        domain, "outside the template's brain", [&](int voxel) { return brain.values[voxel] == 0; }, context.facts());
}

/// A thresholded map is mostly blank, and has no value near 0. If it was resampled since, it has such values again, but
/// is still a few spots of one sign.
bool isThresholded(In map, const MapTally& tally) {
    const auto values = Eigen::ArrayXf::Map(map.data, map.columns);
    const Index filled = (tally.filled > 0).count();
    const bool hasOneSign = (values >= 0).all() || (values <= 0).all();
    return filled > 0 && ((2 * filled < map.columns && (values == 0 || values.abs() >= 1).all()) ||
                          (20 * filled < map.columns && hasOneSign));
}

void requireMasksInPlace(const MaskOptions& options, const Geometry& grid, Sources& sources, HeaderForm form) {
    if (grid.space.code != WorldCode::Scanner) return;
    for (const std::string& file : options.files) {
        const Geometry own = withParameter("mask", [&] { return readHeader(sources, file, form).geometry; });
        if (homeOf(own, grid, nullptr) != ImageHome::Template) continue;
        throw InputError(file +
                             ": is in MNI space, and the maps are in a scanner's; if they are normalised, say so with "
                             "--input-space mni",
                         "input-space");
    }
}

} // namespace

AnalysisMask MaskMaps::operator()(StepContext& context, const Inputs& inputs, const std::vector<Scans>& series) const {
    const Scans& maps = series[0];
    const Geometry& grid = maps.volumes.geometry;
    const Buffer<float>& values = maps.volumes.scans;
    const MapTally tally(values);
    const bool isGroup = values.rows > 1;
    const bool zerosWereTests = correctsForTests && !isGroup && isThresholded(values, tally);
    const auto isInAll = [&](int voxel) { return tally.filled[voxel] == static_cast<float>(values.rows); };
    AnalysisMask mask{.isUsers = !options.files.empty()};
    Domain& domain = mask.domain;
    domain = Domain::where(grid, [&](int voxel) { return mask.isUsers || zerosWereTests || isInAll(voxel); });
    requireMasksInPlace(options, grid, context.sources(), form);
    options.cut(domain, context.sources(), form);

    Facts& facts = context.facts();
    if (!zerosWereTests)
        leaveOut(domain, "NaN or infinite", [&](int voxel) { return maps.notFinite[voxel] != 0; }, facts);
    if (isGroup) leaveOut(domain, "the same in every map", [&](int voxel) { return tally.change[voxel] == 0; }, facts);
    if (isGroup) noteShrinkingMaps(inputs.runs[0], values, tally, facts);
    if (isGroup && !mask.isUsers) leaveOutAir(domain, tally, context);
    if (std::ranges::none_of(domain.voxels, [&](int voxel) { return tally.filled[voxel] > 0; })) domain.voxels.clear();
    options.noteSize(domain, zerosWereTests ? "the whole grid" : "the finite voxels that are not 0", facts);
    if (zerosWereTests && !mask.isUsers) {
        facts.push_back({"Already thresholded",
                         "its zeros were tests too, so the correction counts every voxel of the grid. The mask that it "
                         "was made with would be less strict",
                         "it is mostly blank, and lacks small values or one sign", true, "mask"});
    }
    if (const auto partly = domain.size() - std::ranges::count_if(domain.voxels, isInAll); isGroup && partly > 0) {
        facts.push_back({"Zeros", fmt::format("{} voxels of the mask are 0 in some maps", partly),
                         "they count as data; without --mask they are left out", true, "mask"});
    }
    mask.mean = std::make_shared<const Image>(domain.filled());
    return mask;
}

} // namespace boldscope
