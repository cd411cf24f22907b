#include "app/steps/mask_runs.hpp"

#include "compute/core/parallel.hpp"
#include "compute/preprocess/brain_mask.hpp"

#include <ranges>

namespace boldscope {
namespace {

/// Raw MRI has a mean of tens of standard deviations, and data without a baseline has one near 0.
constexpr float leastBaselineSnr = 3;
/// A voxel is flat if it varies by less than this share of its mean, which is about float32's precision.
constexpr float flatShare = 1e-6F;

enum VoxelFault : char { NotFinite = 1, OutOfView = 2, Flat = 4, NoSignal = 8, Dark = 16 };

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

/// A run that does not cover part of the brain has only noise there, which in percent of its mean is huge.
void markDarkVoxels(std::vector<std::vector<float>>& means, std::vector<std::vector<char>>& faultsInRuns) {
    constexpr float darkShare = 0.25F;
    parallelFor(std::ssize(means), [&](Index run) {
        Eigen::ArrayXf::Map(means[run].data(), std::ssize(means[run])) /= std::max(tissueLevel(means[run]), 1e-20F);
    });
    parallelFor(std::ssize(means[0]), [&](Index voxel) {
        float brightest = 0;
        for (const auto& mean : means) brightest = std::max(brightest, mean[voxel]);
        for (std::size_t run = 0; run < means.size() && brightest > 1; ++run) {
            if (means[run][voxel] < darkShare * brightest) faultsInRuns[run][voxel] |= Dark;
        }
    });
}

void noteLoss(Index lost, Index all, const char* how, const std::string& culprit, const char* link, Facts& facts) {
    constexpr double notableShare = 0.1;
    const double share = static_cast<double>(lost) / static_cast<double>(all);
    if (!(share > notableShare)) return;
    facts.push_back({"Lost coverage", fmt::format("{:.0f}% of the brain is not tested, since {}", 100 * share, how),
                     culprit, true, link, share > 2 * notableShare ? Urgency::Grave : Urgency::Look});
}

/// Names any of several masks that is much smaller than the largest.
void noteSmallMasks(const MaskOptions& options, const std::vector<Index>& sizes, Facts& facts) {
    for (const auto& [file, size] : std::views::zip(options.files, sizes)) {
        const Index largest = std::ranges::max(sizes);
        noteLoss(largest - size, largest, "one mask lacks it", Path(file).filename(), "mask", facts);
    }
}

/// Names each run that takes much from a mask, by moving out of view or by lacking what another run has.
void noteLostCoverage(const Domain& mask, const Inputs& inputs, const std::vector<std::vector<char>>& faultsInRuns,
                      Facts& facts) {
    for (const auto& [run, faults] : std::views::zip(inputs.runs, faultsInRuns)) {
        const auto isLost = [&](int voxel) { return (faults[voxel] & (OutOfView | Dark | NotFinite)) != 0; };
        noteLoss(std::ranges::count_if(mask.voxels, isLost), mask.size(),
                 "one run has no data there, or moves it out of view", run.name(), "#quality", facts);
    }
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

AnalysisMask MaskRuns::operator()(StepContext& context, const Inputs& inputs, const std::vector<Volumes>& resampled,
                                  const Motion& motion, const std::vector<ScanSurvey>& surveys,
                                  const std::vector<Gaps>& gaps, const std::vector<ScanSelection>& selections) const {
    const Geometry& grid = motion.grid.geometry;
    const Index voxels = grid.shape.voxels();
    Image mean{grid, std::vector<float>(voxels)};
    Image tsnr = mean;
    std::vector<std::vector<char>> faultsInRuns(resampled.size(), std::vector<char>(voxels));
    std::vector<std::vector<float>> means;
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
            faultsInRuns[run][voxel] =
                static_cast<char>((holes[voxel] != 0 ? NotFinite : 0) | (inView[voxel] != 0 ? 0 : OutOfView) |
                                  (flat ? Flat : 0) | (moments.mean[voxel] > 0 ? 0 : NoSignal));
            mean.values[voxel] += share * moments.mean[voxel];
            tsnr.values[voxel] += flat ? 0 : share * moments.mean[voxel] / moments.deviation[voxel];
        });
        means.push_back(std::move(moments.mean));
    }
    const auto has = [&](int faults) {
        return [&, faults](int voxel) {
            return std::ranges::any_of(faultsInRuns, [=](const auto& own) { return (own[voxel] & faults) != 0; });
        };
    };
    const Domain varying = Domain::where(grid, std::not_fn(has(Flat | NotFinite)));
    AnalysisMask mask{.hasBaseline = showsBaseline(tsnr, varying), .isUsers = !options.files.empty()};
    if (mask.hasBaseline && means.size() > 1) markDarkVoxels(means, faultsInRuns);
    Domain& domain = mask.domain;
    if (mask.isUsers) domain = Domain::where(grid, [](int) { return true; });
    else domain = mask.hasBaseline ? brainMask(mean) : varying;

    Facts& facts = context.facts();
    noteSmallMasks(options, options.cut(domain, context.sources(), form), facts);
    if (mask.hasBaseline) noteLostCoverage(domain, inputs, faultsInRuns, facts);
    leaveOut(domain, "NaN or infinite, or beside such a voxel", has(NotFinite), facts);
    leaveOut(domain, "out of view in some scan", has(OutOfView), facts);
    leaveOut(domain, "flat", has(Flat), facts);
    if (mask.hasBaseline) leaveOut(domain, "no signal to take a percentage of", has(NoSignal), facts);
    leaveOut(domain, "dark in one run, and bright in another", has(Dark), facts);
    if (mask.hasBaseline && mask.isUsers && missesBrain(domain, mean)) domain.voxels.clear();
    options.noteSize(domain, "the mean image", facts);
    facts.push_back({"Effects", mask.hasBaseline ? "percent of each voxel's mean" : "raw units",
                     mask.hasBaseline ? "the data has a baseline" : "the data has no baseline", !mask.hasBaseline, "",
                     Urgency::Note});
    mask.mean = std::make_shared<const Image>(std::move(mean));
    mask.tsnr = std::make_shared<const Image>(domain.unpack(domain.pack(tsnr.values)));
    return mask;
}

} // namespace boldscope
