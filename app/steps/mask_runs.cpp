#include "app/steps/mask_runs.hpp"

#include "compute/core/parallel.hpp"
#include "compute/preprocess/brain_mask.hpp"

namespace boldscope {
namespace {

/// Raw MRI has a mean of tens of standard deviations, and data without a baseline has one near 0.
constexpr float leastBaselineSnr = 3;
/// A voxel is flat if it varies by less than this share of its mean, which is about float32's precision.
constexpr float flatShare = 1e-6F;

enum VoxelFault : char { NotFinite = 1, OutOfView = 2, Flat = 4, NoSignal = 8 };

std::vector<char> notFiniteIn(const Scans& run, const std::vector<int>& scans) {
    std::vector<char> flags = run.notFinite;
    for (auto flag = flags.begin(); (flag = std::find(flag, flags.end(), 1)) != flags.end(); ++flag) {
        const auto missesIt = [&](int scan) { return isMissing(run.volumes.scans.row(scan)[flag - flags.begin()]); };
        *flag = static_cast<char>(std::ranges::any_of(scans, missesIt));
    }
    return flags;
}

std::vector<char> blankIn(const Scans& run, const std::vector<int>& scans) {
    constexpr std::size_t samples = 12;
    std::vector<char> blank(run.volumes.scans.columns, 1);
    const float* last = run.volumes.scans.row(scans.back());
    std::array<const float*, samples> others{};
    for (std::size_t i = 0; i < samples; ++i) others[i] = run.volumes.scans.row(scans[i * scans.size() / samples]);
    parallelFor(std::ssize(blank), [&](Index voxel) {
        for (std::size_t i = 0; i < samples && blank[voxel] != 0; ++i)
            blank[voxel] = static_cast<char>(others[i][voxel] == last[voxel]);
    });
    return blank;
}

/// Returns the voxels of the common grid that a run's NaNs reach when it is resampled through these transforms.
std::vector<char> touchedByNan(const Gaps& gaps, const std::vector<Transform>& transforms, const Geometry& grid) {
    std::vector<char> touched(grid.shape.voxels());
    if (std::ranges::count(gaps.notFinite, 1) == 0) return touched;
    const Domain holes = Domain::where(gaps.grid, [&](int voxel) { return gaps.notFinite[voxel] != 0; });
    for (const Transform& transform : transforms) {
        const Transform toGrid = (transform * grid.toWorld).inverse() * holes.geometry.toWorld;
        for (const int hole : holes.voxels) {
            if (const Index voxel = grid.nearest(toGrid * holes.geometry.place(hole).cast<double>()); voxel >= 0)
                touched[voxel] = 1;
        }
    }
    return dilated(touched, grid.shape);
}

/// Resampling rings faintly into blank space, where it copies the brain's signal and would pass for data.
void restoreBlanks(MeanAndSpread& moments, const Gaps& gaps, const Alignment& typical, const Geometry& grid) {
    if (std::ranges::count(gaps.blank, 1) == 0) return;
    const Image blank{gaps.grid, {gaps.blank.begin(), gaps.blank.end()}};
    const auto moved = blank.onGrid(grid, Mapping(grid.space, gaps.grid.space, typical.transform)).values;
    for (std::size_t voxel = 0; voxel < moved.size(); ++voxel) {
        if (moved[voxel] != 0) moments.mean[voxel] = moments.deviation[voxel] = 0;
    }
}

/// A sound background has a mean of two standard deviations, so only the better voxels tell.
bool showsBaseline(const Image& tsnr, const Domain& varying) {
    constexpr Index samples = 30000;
    std::vector<float> ratios;
    for (Index slot = 0; slot < varying.size(); slot += (varying.size() / samples) | 1)
        ratios.push_back(tsnr.values[varying.voxels[slot]]);
    return quantile(ratios, 0.95) > leastBaselineSnr && quantile(ratios, 0.2) > -1;
}

/// Says whether less than a tenth of a mask lies in anything brighter than air.
bool missesBrain(const Domain& mask, const Image& mean) {
    const float level = tissueLevel(mean.values) / 4;
    return 10 * std::ranges::count_if(mask.voxels, [&](int voxel) { return mean.values[voxel] > level; }) < mask.size();
}

} // namespace

std::vector<Gaps> FindGaps::operator()(StepContext& /*context*/, const std::vector<Scans>& runs,
                                       const std::vector<ScanSelection>& selections) const {
    std::vector<Gaps> gaps;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        gaps.push_back({.grid = runs[run].volumes.geometry,
                        .notFinite = notFiniteIn(runs[run], selections[run].kept),
                        .blank = blankIn(runs[run], selections[run].kept)});
    }
    return gaps;
}

Footprint FindGaps::footprintOf(const std::vector<Gaps>& runs) {
    Footprint footprint;
    for (const Gaps& gaps : runs) footprint.add(gaps.notFinite, gaps.blank);
    return footprint;
}

AnalysisMask MaskRuns::operator()(StepContext& context, const std::vector<Volumes>& resampled, const Motion& motion,
                                  const std::vector<ScanSurvey>& surveys, const std::vector<Gaps>& gaps,
                                  const std::vector<ScanSelection>& selections) const {
    const Geometry& grid = motion.grid.geometry;
    const Index voxels = grid.shape.voxels();
    Image mean{grid, std::vector<float>(voxels)};
    Image tsnr = mean;
    std::vector<char> faults(voxels);
    const float share = 1 / static_cast<float>(resampled.size());
    for (std::size_t run = 0; run < resampled.size(); ++run) {
        auto moments = momentsOver(context.backend(), resampled[run].scans, selections[run].kept);
        std::vector<char> holes = gaps[run].notFinite;
        std::vector<char> inView(voxels, 1);
        if (motion.applied()) {
            const auto transforms = motion.transforms(run, selections[run].kept);
            restoreBlanks(moments, gaps[run], motion.runs[run][surveys[run].typical], grid);
            holes = touchedByNan(gaps[run], transforms, grid);
            inView = alwaysInView(gaps[run].grid, transforms, grid);
        }
        parallelFor(voxels, [&](Index voxel) {
            const bool flat = moments.deviation[voxel] <= flatShare * std::abs(moments.mean[voxel]);
            faults[voxel] = static_cast<char>(faults[voxel] | (holes[voxel] != 0 ? NotFinite : 0) |
                                              (inView[voxel] != 0 ? 0 : OutOfView) | (flat ? Flat : 0) |
                                              (moments.mean[voxel] > 0 ? 0 : NoSignal));
            mean.values[voxel] += share * moments.mean[voxel];
            tsnr.values[voxel] += flat ? 0 : share * moments.mean[voxel] / moments.deviation[voxel];
        });
    }
    const Domain varying = Domain::where(grid, [&](int voxel) { return (faults[voxel] & (Flat | NotFinite)) == 0; });
    AnalysisMask mask{.hasBaseline = showsBaseline(tsnr, varying), .isUsers = !options.file.empty()};
    Domain& domain = mask.domain;
    if (mask.isUsers) domain = options.read(context.sources(), grid, form);
    else domain = mask.hasBaseline ? brainMask(mean) : varying;

    Facts& facts = context.facts();
    const auto has = [&](VoxelFault fault) { return [&, fault](int voxel) { return (faults[voxel] & fault) != 0; }; };
    leaveOut(domain, "NaN or infinite, or beside such a voxel", has(NotFinite), facts);
    leaveOut(domain, "out of view in some scan", has(OutOfView), facts);
    leaveOut(domain, "flat", has(Flat), facts);
    if (mask.hasBaseline) leaveOut(domain, "no signal to take a percentage of", has(NoSignal), facts);
    if (mask.hasBaseline && mask.isUsers && missesBrain(domain, mean)) domain.voxels.clear();
    options.noteSize(domain, "the mean image", facts);
    facts.push_back({"Effects", mask.hasBaseline ? "percent of each voxel's mean" : "raw units",
                     mask.hasBaseline ? "the data has a baseline" : "the data has no baseline", !mask.hasBaseline});
    mask.mean = std::make_shared<const Image>(std::move(mean));
    mask.tsnr = std::make_shared<const Image>(domain.unpack(domain.pack(tsnr.values)));
    return mask;
}

} // namespace boldscope
