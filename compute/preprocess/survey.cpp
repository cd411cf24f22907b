#include "compute/preprocess/survey.hpp"

#include "compute/core/linear_algebra.hpp"
#include "compute/core/parallel.hpp"
#include "compute/preprocess/brain_mask.hpp"

// Activation changes part of the brain by a few percent, and takes several seconds over it. Damage changes a whole scan
// or a whole slice, by far more or from one scan to the next. So each scan is held against the run's median image,
// plane by plane along all three axes, since any of them may be that of the slices.
namespace boldscope {
namespace {

constexpr int sampledScans = 9;
/// A scan is blank below this share of the usual level.
constexpr float blankShare = 0.25F;
/// A level is wrong if it differs by this share from the median of this many scans around it, and by far more than the
/// levels usually vary. The briefer a change is, the less it can be a response.
constexpr std::array<std::pair<float, Index>, 3> levelLimits{{{0.015F, 3}, {0.04F, 5}, {0.1F, 51}}};
constexpr float levelSpreads = 8;
/// No response moves the whole scan's level this far from one scan to the next.
constexpr float jumpShare = 0.035F;
constexpr Index briefScans = 5;
/// A plane's error is its root mean square difference from the median image, as a share of that image. Motion seldom
/// makes the first of these. A spike must add the second, and make the error this many times that of its neighbours.
constexpr float blankPlaneError = 0.8F;
constexpr float spikeError = 0.05F;
constexpr float spikeRatio = 3;
/// Planes at the edge of the head change much with any motion, so only those with this share of the fullest are judged.
constexpr float leastPlaneShare = 0.3F;

using Values = Eigen::Map<const Eigen::ArrayXf>;

float robustSpread(std::vector<float> deviations) {
    for (float& deviation : deviations) deviation = std::abs(deviation);
    return quantile(std::move(deviations), 0.5) / 0.6745F;
}

float medianAround(const std::vector<float>& series, Index scan, Index width) {
    width = std::min(width, std::ssize(series));
    const auto first = series.begin() + std::clamp<Index>(scan - width / 2, 0, std::ssize(series) - width);
    return quantile(std::vector(first, first + width), 0.5);
}

int leadingOutliers(const std::vector<float>& levels) {
    // The first scans are held against those soon after them, or slow drift would pass for saturation.
    std::vector<float> early(levels.begin(), levels.begin() + std::min<Index>(std::ssize(levels), 50));
    const float median = quantile(early, 0.5);
    for (float& value : early) value -= median;
    const float spread = std::max(robustSpread(early), 1e-6F * std::abs(median));
    int count = 0;
    while (count < std::ssize(early) / 2 && early[count] > 3.5F * spread) ++count;
    return count;
}

Index sampledScan(int pick, Index scans) { return (2 * pick + 1) * scans / (Index{2} * sampledScans); }

std::vector<float> medianImage(In scans) {
    constexpr Index stretch = 512;
    std::vector<float> median(scans.columns);
    parallelFor(divideUp(scans.columns, stretch), [&](Index part) {
        const Index first = part * stretch;
        const Index count = std::min(stretch, scans.columns - first);
        std::array<Eigen::Array<float, Eigen::Dynamic, 1, 0, stretch>, sampledScans + 1> picks;
        for (int pick = 0; pick < sampledScans; ++pick) {
            picks[pick] = Values(scans.row(sampledScan(pick, scans.rows)) + first, count);
            // This is an insertion sort without branches, which sorts all voxels of the stretch at once.
            for (int place = pick; place > 0; --place) {
                picks.back() = picks[place].min(picks[place - 1]);
                picks[place] = picks[place].max(picks[place - 1]);
                picks[place - 1] = picks.back();
            }
        }
        std::ranges::copy(picks[sampledScans / 2], median.begin() + first);
    });
    return median;
}

/// The sum of an image, and its squared differences from another in each plane across x, then y, then z.
struct PlaneSums {
    double total = 0;
    Eigen::ArrayXf squares;

    PlaneSums() = default;
    PlaneSums(const float* image, const float* other, Shape shape) : squares(shape.x + shape.y + shape.z) {
        const Index area = shape.step(2);
        Eigen::ArrayXf stacked = Eigen::ArrayXf::Zero(area);
        for (Index z = 0; z < shape.z; ++z) {
            const Values plane(image + z * area, area);
            const auto square = (plane - Values(other + z * area, area)).square();
            total += plane.sum();
            squares[shape.x + shape.y + z] = square.sum();
            stacked += square;
        }
        const auto grid = Eigen::ArrayXXf::Map(stacked.data(), shape.x, shape.y);
        squares.head(shape.x) = grid.rowwise().sum();
        squares.segment(shape.x, shape.y) = grid.colwise().sum();
    }
};

/// Jumps cut a run into stretches. One is damaged if it lies at another level than the longest, and the jumps between
/// them account for that, which tells a change of gain from drift.
void findShiftedStretches(const std::vector<float>& levels, float leastJump, std::map<int, Damage>& damaged) {
    struct Stretch {
        float offset = 0;
        std::vector<int> scans;
        std::vector<float> levels;
    };
    std::vector<Stretch> stretches(1);
    for (int scan = 0; scan < std::ssize(levels); ++scan) {
        if (damaged.contains(scan)) continue;
        const float step = stretches.back().levels.empty() ? 0 : levels[scan] - stretches.back().levels.back();
        if (std::abs(step) > leastJump) stretches.push_back({.offset = stretches.back().offset + step});
        stretches.back().scans.push_back(scan);
        stretches.back().levels.push_back(levels[scan]);
    }
    const Stretch longest = std::ranges::max(stretches, {}, [](const Stretch& one) { return one.scans.size(); });
    for (const Stretch& stretch : stretches) {
        const float apart = std::abs(quantile(stretch.levels, 0.5) - quantile(longest.levels, 0.5));
        if (std::min(apart, std::abs(stretch.offset - longest.offset)) < leastJump / 2) continue;
        for (const int scan : stretch.scans) damaged.emplace(scan, Damage::Brightness);
    }
}

void findWrongLevels(const std::vector<float>& levels, std::map<int, Damage>& damaged) {
    std::vector<float> steps;
    for (std::size_t scan = 1; scan < levels.size(); ++scan) steps.push_back(levels[scan] - levels[scan - 1]);
    const float least = levelSpreads * robustSpread(steps) / std::sqrt(2.F);
    for (int scan = 0; scan < std::ssize(levels); ++scan) {
        // After a pause the scanner takes several scans to settle, and each is less bright than the one before.
        const bool mayBeSettling = damaged.contains(scan - 1) && levels[scan] < levels[scan - 1];
        for (const auto& [share, width] : levelLimits) {
            const float around = medianAround(levels, scan, width);
            const float limit = mayBeSettling && levels[scan] > around ? levelLimits[0].first : share;
            if (std::abs(levels[scan] - around) > std::max(limit * around, least))
                damaged.emplace(scan, Damage::Brightness);
        }
    }
    findShiftedStretches(levels, std::max(jumpShare * quantile(levels, 0.5), least), damaged);
}

/// Calls `judge` with the squared errors of each plane that holds enough of the head, which has one for every scan,
/// and with the squared error that one blank voxel would make there.
template <class Judge>
void forFullPlanes(const std::vector<PlaneSums>& scans, const PlaneSums& median, Shape shape, const Judge& judge) {
    const double brightness = median.squares.head(shape.x).sum() / median.total;
    std::vector<float> errors(scans.size());
    for (int axis = 0, first = 0; axis < 3; first += shape[axis++]) {
        const float least = leastPlaneShare * median.squares.segment(first, shape[axis]).maxCoeff();
        for (int plane = first; plane < first + shape[axis]; ++plane) {
            if (median.squares[plane] <= least) continue;
            std::ranges::transform(scans, errors.begin(),
                                   [&](const PlaneSums& scan) { return scan.squares[plane] / median.squares[plane]; });
            judge(errors, static_cast<float>(brightness * brightness / median.squares[plane]));
        }
    }
}

std::map<int, Damage> damageIn(const std::vector<float>& levels, const std::vector<PlaneSums>& scans,
                               const PlaneSums& median, Shape shape) {
    std::map<int, Damage> damaged;
    // Data without a baseline has levels on both sides of 0, and no image to be compared with.
    const float usual = quantile(levels, 0.9);
    if (usual <= 0 || std::ranges::min(levels) < -blankShare * usual) return damaged;
    for (int scan = 0; scan < std::ssize(levels); ++scan) {
        if (levels[scan] < blankShare * usual) damaged.emplace(scan, Damage::Blank);
    }
    if (2 * damaged.size() >= levels.size()) return damaged;
    forFullPlanes(scans, median, shape, [&](const std::vector<float>& errors, float /*ofOneVoxel*/) {
        const float least = std::max(std::pow(blankPlaneError, 2), std::pow(spikeRatio, 2) * quantile(errors, 0.5));
        for (int scan = 0; scan < std::ssize(errors); ++scan) {
            if (errors[scan] > least && levels[scan] < usual) damaged.emplace(scan, Damage::PartlyBlank);
        }
    });
    findWrongLevels(levels, damaged);
    forFullPlanes(scans, median, shape, [&](const std::vector<float>& errors, float ofOneVoxel) {
        // A voxel or two that drop out cost only their own place in the mask.
        const float least = std::max(spikeError * spikeError, 3 * ofOneVoxel);
        for (int scan = 0; scan < std::ssize(errors); ++scan) {
            if (errors[scan] < least) continue;
            const float around = medianAround(errors, scan, briefScans);
            if (errors[scan] > std::max(around + least, spikeRatio * spikeRatio * around))
                damaged.emplace(scan, Damage::Spike);
        }
    });
    return damaged;
}

/// The difference of two scans in a row is mostly noise. Motion makes it smoother, so the roughest of several counts.
double neighbourCorrelationOf(const Volumes& run, const std::vector<float>& median) {
    const Shape shape = run.geometry.shape;
    const float tissue = tissueLevel(median);
    std::array<double, sampledScans> least{};
    parallelFor(sampledScans, [&](Index pick) {
        const Index scan = std::max<Index>(sampledScan(static_cast<int>(pick), run.scans.rows), 1);
        const auto change = [&](Index voxel) { return run.scans.row(scan)[voxel] - run.scans.row(scan - 1)[voxel]; };
        least[pick] = 1;
        for (int axis = 0; axis < 3; ++axis) {
            const Index step = shape.step(axis);
            double apart = 0;
            double together = 0;
            for (Index voxel = step; voxel < shape.voxels(); voxel += (shape.voxels() / 20000) | 1) {
                if (median[voxel] <= tissue || median[voxel - step] <= tissue) continue;
                apart += std::abs(change(voxel) - change(voxel - step));
                together += std::abs(change(voxel) + change(voxel - step));
            }
            if (together > 0) least[pick] = std::min(least[pick], std::cos(2 * std::atan2(apart, together)));
        }
    });
    return std::ranges::min(least) < 1 ? std::ranges::min(least) : 0;
}

} // namespace

ScanSurvey surveyScans(const Volumes& onHost) {
    const Shape shape = onHost.geometry.shape;
    const std::vector<float> median = medianImage(onHost.scans);
    std::vector<PlaneSums> scans(onHost.scans.rows);
    parallelFor(onHost.scans.rows, [&](Index scan) { scans[scan] = {onHost.scans.row(scan), median.data(), shape}; });

    ScanSurvey survey{.neighbourCorrelation = neighbourCorrelationOf(onHost, median)};
    for (const PlaneSums& scan : scans)
        survey.levels.push_back(static_cast<float>(scan.total / static_cast<double>(shape.voxels())));
    survey.unsteady = leadingOutliers(survey.levels);
    const PlaneSums ofMedian(median.data(), std::vector<float>(median.size()).data(), shape);
    survey.damaged = damageIn(survey.levels, scans, ofMedian, shape);
    std::erase_if(survey.damaged, [&](const auto& scan) { return scan.first < survey.unsteady; });
    float nearest = std::numeric_limits<float>::infinity();
    for (int scan = survey.unsteady; scan < std::ssize(scans); ++scan) {
        if (survey.damaged.contains(scan) || scans[scan].squares.sum() >= nearest) continue;
        nearest = scans[scan].squares.sum();
        survey.typical = scan;
    }
    return survey;
}

} // namespace boldscope
