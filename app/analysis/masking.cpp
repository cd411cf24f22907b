#include "app/analysis/masking.hpp"

#include "compute/algorithms/brain_mask.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

namespace boldscope {
namespace {

/// Raw MRI has a mean of tens of standard deviations, and data without a baseline has one near 0.
constexpr float leastBaselineSnr = 3;
constexpr Index carpetRows = 240;

Mask userMask(const Settings& settings, const Geometry& grid) {
    return concerning("mask", [&] {
        const Image image = readImage(settings.mask, settings.orientation).onGrid(grid);
        return Mask::where(grid, [&](int voxel) { return image.values[voxel] != 0; });
    });
}

/// Removes the voxels that `fails`, and says so.
template <class Test> void leaveOut(Masked& masked, const char* what, const Test& fails) {
    if (const auto count = std::erase_if(masked.mask.voxels, fails); count > 0) {
        masked.facts.push_back({"Left out", fmt::format("{} voxels", count), what});
    }
}

void finishMask(Masked& masked, const Settings& settings, const std::string& computedFrom) {
    if (masked.mask.size() == 0) {
        throw InputError(settings.mask.empty()
                             ? "no voxel of the data is usable, so the mask is empty"
                             : settings.mask + ": the mask misses the brain; it may be in another space",
                         "mask");
    }
    masked.facts.push_back({"Mask", fmt::format("{} voxels", masked.mask.size()),
                            settings.mask.empty() ? computedFrom : Path(settings.mask).filename().string()});
}

/// The voxels of the common grid that a run's NaNs reach.
std::vector<char> touchedByNan(const Run& run, const ScanPlan& plan, const Motion& motion, std::size_t index) {
    const Geometry& grid = motion.grid.geometry;
    if (!motion.applied()) return plan.notFinite;
    std::vector<char> touched(grid.shape.voxels());
    if (std::ranges::count(plan.notFinite, 1) == 0) return touched;
    const Mask holes = Mask::where(run.header.geometry, [&](int voxel) { return plan.notFinite[voxel] != 0; });
    for (const Transform& transform : motion.transforms(index, plan.kept)) {
        const Transform toGrid = (transform * grid.toWorld).inverse() * holes.geometry.toWorld;
        for (const int hole : holes.voxels) {
            if (const Index voxel = grid.nearest(toGrid * holes.geometry.place(hole).cast<double>()); voxel >= 0)
                touched[voxel] = 1;
        }
    }
    return dilated(touched, grid.shape);
}

/// Resampling rings faintly into blank space, where it copies the brain's signal and would pass for data.
void restoreBlanks(MeanAndSpread& moments, const Run& run, const ScanPlan& plan,
                   const std::vector<Alignment>& alignments, const Geometry& grid) {
    const Image blank{run.header.geometry, {plan.blank.begin(), plan.blank.end()}};
    if (std::ranges::count(plan.blank, 1) == 0) return;
    const auto moved = blank.onGrid({grid.shape, alignments[run.survey.typical].transform * grid.toWorld}).values;
    for (std::size_t voxel = 0; voxel < moved.size(); ++voxel) {
        if (moved[voxel] != 0) moments.mean[voxel] = moments.deviation[voxel] = 0;
    }
}

} // namespace

Masked maskRuns(Backend& backend, const Loaded& loaded, const Motion& motion, const ScanPlans& plans,
                const std::vector<Volumes>& runs, const Settings& settings) {
    const Geometry& grid = motion.grid.geometry;
    const Index voxels = grid.shape.voxels();
    Image mean{grid, std::vector<float>(voxels)};
    Image tsnr = mean;
    enum Fault : char { NotFinite = 1, OutOfView = 2, Flat = 4, NoSignal = 8 };
    std::vector<char> faults(voxels);
    const float share = 1 / static_cast<float>(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
        const auto& kept = plans.runs[run].kept;
        auto moments = momentsOver(backend, runs[run].scans, kept);
        if (motion.applied()) restoreBlanks(moments, loaded.runs[run], plans.runs[run], motion.runs[run], grid);
        const auto holes = touchedByNan(loaded.runs[run], plans.runs[run], motion, run);
        const auto inView = motion.applied()
                                ? alwaysInView(loaded.runs[run].header.geometry, motion.transforms(run, kept), grid)
                                : std::vector<char>(voxels, 1);
        parallelFor(voxels, [&](Index voxel) {
            const bool flat = moments.deviation[voxel] <= 1e-6F * std::abs(moments.mean[voxel]);
            faults[voxel] = static_cast<char>(faults[voxel] | (holes[voxel] != 0 ? NotFinite : 0) |
                                              (inView[voxel] != 0 ? 0 : OutOfView) | (flat ? Flat : 0) |
                                              (moments.mean[voxel] > 0 ? 0 : NoSignal));
            mean.values[voxel] += share * moments.mean[voxel];
            tsnr.values[voxel] += flat ? 0 : share * moments.mean[voxel] / moments.deviation[voxel];
        });
    }
    // A sound background has a mean of two standard deviations, so only the better voxels tell.
    const Mask varying = Mask::where(grid, [&](int voxel) { return (faults[voxel] & (Flat | NotFinite)) == 0; });
    std::vector<float> ratios;
    for (Index slot = 0; slot < varying.size(); slot += (varying.size() / 30000) | 1)
        ratios.push_back(tsnr.values[varying.voxels[slot]]);
    Masked masked{.hasBaseline = quantile(ratios, 0.95) > leastBaselineSnr && quantile(ratios, 0.2) > -1};
    if (settings.mask.empty()) masked.mask = masked.hasBaseline ? brainMask(mean) : varying;
    else masked.mask = userMask(settings, grid);
    const auto has = [&](Fault fault) { return [&, fault](int voxel) { return (faults[voxel] & fault) != 0; }; };
    leaveOut(masked, "NaN or infinite, or beside such a voxel", has(NotFinite));
    leaveOut(masked, "out of view in some scan", has(OutOfView));
    leaveOut(masked, "flat", has(Flat));
    if (masked.hasBaseline) leaveOut(masked, "no signal to take a percentage of", has(NoSignal));
    if (masked.hasBaseline && !settings.mask.empty()) {
        const float level = tissueLevel(mean.values) / 4;
        if (10 * std::ranges::count_if(masked.mask.voxels, [&](int voxel) { return mean.values[voxel] > level; }) <
            masked.mask.size())
            masked.mask.voxels.clear();
    }
    finishMask(masked, settings, "the mean image");
    masked.facts.push_back({"Effects", masked.hasBaseline ? "percent of each voxel's mean" : "raw units",
                            masked.hasBaseline ? "the data has a baseline" : "the data has no baseline",
                            !masked.hasBaseline});
    masked.mean = std::make_shared<const Image>(std::move(mean));
    masked.tsnr = std::make_shared<const Image>(masked.mask.unpack(masked.mask.pack(tsnr.values)));
    return masked;
}

Masked maskMaps(const Run& maps, const Settings& settings) {
    const Geometry& grid = maps.header.geometry;
    const Buffer<float>& values = maps.volumes.scans;
    Eigen::ArrayXf filled = Eigen::ArrayXf::Zero(values.columns);
    Eigen::ArrayXf change = filled;
    constexpr Index stretch = 4096;
    parallelFor(divideUp(values.columns, stretch), [&](Index part) {
        const Index first = part * stretch;
        const Index count = std::min(stretch, values.columns - first);
        for (Index map = 0; map < values.rows; ++map) {
            const auto own = Eigen::ArrayXf::Map(values.row(map) + first, count);
            filled.segment(first, count) += (own != 0).cast<float>();
            change.segment(first, count) += (own - Eigen::ArrayXf::Map(values.data + first, count)).abs();
        }
    });
    Masked masked{settings.mask.empty()
                      ? Mask::where(grid, [&](int voxel) { return filled[voxel] == static_cast<float>(values.rows); })
                      : userMask(settings, grid)};
    leaveOut(masked, "NaN or infinite", [&](int voxel) { return maps.notFinite[voxel] != 0; });
    if (values.rows > 1) leaveOut(masked, "the same in every map", [&](int voxel) { return change[voxel] == 0; });
    if (std::ranges::none_of(masked.mask.voxels, [&](int voxel) { return filled[voxel] > 0; }))
        masked.mask.voxels.clear();
    finishMask(masked, settings, "the finite voxels that are not 0");
    const auto partly = std::ranges::count_if(
        masked.mask.voxels, [&](int voxel) { return filled[voxel] < static_cast<float>(values.rows); });
    if (values.rows > 1 && partly > 0) {
        masked.facts.push_back({"Zeros", fmt::format("{} voxels of the mask are 0 in some maps", partly),
                                "they count as data; without --mask they are left out", true});
    }
    masked.mean = std::make_shared<const Image>(masked.mask.filled());
    return masked;
}

Quality assessQuality(Backend& backend, const Volumes& run, const Mask& mask) {
    std::vector<std::array<int, 2>> corners;
    const Index rows = std::min(carpetRows, mask.size());
    for (Index row = 0; row < rows; ++row) corners.push_back({mask.voxels[row * mask.size() / rows], 0});
    Quality quality{globalSignals(backend, run.scans, mask),
                    gatherWindows(backend, run.scans, corners, 1, static_cast<int>(run.scans.rows))};
    for (Index row = 0; row < rows; ++row) {
        auto series = Eigen::ArrayXf::Map(quality.carpet.row(row), quality.carpet.columns);
        series -= series.mean();
        series /= std::sqrt(series.square().mean()) + 1e-20F;
    }
    return quality;
}

} // namespace boldscope
