#include "compute/registration/coregistration.hpp"

#include "compute/preprocess/brain_mask.hpp"
#include "compute/registration/detail.hpp"
#include "compute/registration/phase_registration.hpp"
#include "compute/registration/starts.hpp"

#include <map>

namespace boldscope {
namespace {

struct Round {
    double spacingMm;
    bool mayStretch;
    int iterations;
    std::size_t survivors;
};

/// Many starts are tried briefly on a coarse grid, and fewer go on at each finer one.
constexpr std::array rounds{Round{8, false, 3, 24}, Round{8, true, 14, 6}, Round{5, true, 16, 2},
                            Round{3, true, 30, 2}};
constexpr double finestMm = rounds.back().spacingMm;
/// Averaging blocks of up to this share of a grid's spacing loses nothing that the grid can hold.
constexpr double blockPerSpacing = 0.7;
/// Two places whose scores are closer than this ratio cannot be told apart.
constexpr double mostOfRival = 0.88;

/// Returns what places are ranked by. The outline finds the neighbourhood, and the detail tells it from its likenesses.
double scoreOf(const Match& match) { return match.agreement * (1 + 2 * std::abs(match.detail)); }

/// Returns some of a brain's voxels, evenly spread, as places in its grid.
std::vector<Point> sampleOf(const Domain& brain, std::size_t count) {
    std::vector<Point> places;
    for (std::size_t slot = 0; slot < brain.voxels.size(); slot += (brain.voxels.size() / count) | 1)
        places.emplace_back(brain.geometry.place(brain.voxels[slot]).cast<double>());
    return places;
}

Eigen::AlignedBox3d boxAround(const std::vector<Point>& points) {
    Eigen::AlignedBox3d box;
    for (const Point& point : points) box.extend(point);
    return box;
}

/// Returns the voxels of a grid that lie well inside a reference's brain. Where its field of view ends, the brain
/// does not.
Domain innerOf(const Image& inBrain, const Image& reference, const Geometry& grid) {
    constexpr int stepsInside = 3; // From there, the filters no longer see the outline.
    const Route toBrain = voxelRoute(grid, Mapping(grid.space), inBrain.geometry);
    const Image values = reference.onGrid(grid);
    std::vector<char> outside(grid.shape.voxels());
    std::vector<char> inView(outside.size());
    grid.forVoxels([&](Index voxel, const Point& place) {
        const Index source = inBrain.geometry.nearest(toBrain(place));
        inView[voxel] = static_cast<char>(source >= 0);
        outside[voxel] = static_cast<char>(source >= 0 && inBrain.values[source] * values.values[voxel] == 0);
    });
    for (int step = 0; step < stepsInside; ++step) outside = dilated(outside, grid.shape);
    return Domain::where(grid, [&](int voxel) { return inView[voxel] != 0 && outside[voxel] == 0; });
}

bool stretchesWithin(const Transform& transform, double least, double most) {
    const Point stretch = transform.linear().colwise().norm();
    return stretch.minCoeff() > least && stretch.maxCoeff() < most;
}

bool isUpright(const Transform& transform) {
    constexpr double leastCosineOfTurn = 0.5;
    return (transform.linear().colwise().normalized().trace() - 1) / 2 > leastCosineOfTurn;
}

/// Two images, prepared for trying many places of one in the other.
class Search {
public:
    Search(Backend& backend, const Image& reference, const Domain& brain, const Image& moving, Coregistration options)
        : backend_(backend), options_(std::move(options)), fixed_(reduced(reference)), moving_(reduced(moving)),
          head_(coarsely(moving_)), tissueLevel_(tissueLevel(head_.values) / 2), inBrain_(brain.filled()),
          box_(boxAround(sampleOf(brain, 50000))), points_(sampleOf(brain, 300)),
          inner_(innerOf(inBrain_, reference, gridOf(finestMm))), detail_(backend, fixed_, inner_) {
        for (Point& point : points_) point = brain.geometry.toWorld * point;
    }

    /// Says whether the reference's brain is so thin that its middle says nothing of where it lies.
    bool isSlab() const { return !options_.affine && thicknessMm() < 90; }

    /// Returns the starts of a search that takes nothing from the headers but their axes.
    std::vector<Transform> starts() const {
        // Templates are larger than most heads, and much larger than a child's.
        const double size = options_.affine ? 0.93 : 1;
        const Starts starts{.brain = crownCentre(coarsely(fixed_)), .head = crownCentre(head_)};
        std::vector<Transform> all = starts.nearby(size, 24);
        all.append_range(starts.turned(size));
        if (options_.affine) all.append_range(starts.nearby(0.72, 16));
        if (!isSlab()) return all;
        constexpr double leastInHead = 0.75;
        for (const Transform& start : starts.everywhere()) {
            if (shareIn(start, tissueLevel_) > leastInHead) all.push_back(start);
        }
        return all;
    }

    /// Follows starts through all rounds, and returns the best places that differ, the best first.
    std::vector<Match> follow(const std::vector<Transform>& starts) {
        std::vector<Match> matches(starts.size());
        for (std::size_t i = 0; i < starts.size(); ++i) matches[i].transform = starts[i];
        for (const Round& round : rounds) {
            // The filters need several voxels across a slab.
            const double spacingMm =
                std::clamp(thicknessMm() / 7, std::max(finestMm, round.spacingMm / 2), round.spacingMm);
            const PhaseOptions options{.affine = options_.affine && round.mayStretch,
                                       .ignorePolarity = options_.ignorePolarity,
                                       .mostIterations = round.iterations,
                                       .toleranceMm = 0.005 * spacingMm};
            refine(matches, outlineTarget(spacingMm), spacingMm, options);
            keepDistinct(matches, rounds[0].survivors, 1.5 * spacingMm);
            if (round.mayStretch) measureDetail(matches);
            keepDistinct(matches, round.survivors, 1.5 * spacingMm);
        }
        return matches;
    }

    /// Fits the borders of the tissues inside the brain alone, whose polarity is known by now, and keeps the result if
    /// their match gains by it. An EPI's outline is where its distortion and its loss of signal are worst.
    void polish(Match& match) const {
        constexpr double leastDetail = 0.15;
        if (options_.affine || std::abs(match.detail) < leastDetail) return;
        const Geometry& grid = inner_.geometry;
        const auto sampled = Resampler::forFilters(backend_, fixed_, {0}, {Transform::Identity()}, grid);
        const PhaseTarget target(
            backend_, grid, sampled,
            backend_.upload(inner_.unpack(std::vector<float>(inner_.size(), match.detail < 0 ? -1 : 1)).values));
        std::vector polished{match};
        refine(polished, target, finestMm, {.mostIterations = rounds.back().iterations});
        measureDetail(polished);
        if (polished[0].detail / match.detail <= 1) return;
        match.transform = polished[0].transform;
        match.detail = polished[0].detail;
    }

    /// Returns the mean distance between the places where two transforms put the brain.
    double distance(const Transform& one, const Transform& other) const {
        double sum = 0;
        for (const Point& point : points_) sum += (one * point - other * point).norm();
        return sum / static_cast<double>(points_.size());
    }

private:
    Volumes reduced(const Image& image) const {
        return shrunk(backend_, {image.geometry, backend_.upload(image.values)}, 1.7);
    }
    Image coarsely(const Volumes& volumes) const {
        const Volumes coarse = shrunk(backend_, volumes, 6);
        return {coarse.geometry, backend_.downloadRow(coarse.scans)};
    }
    double thicknessMm() const { return box_.sizes().cwiseProduct(inBrain_.geometry.voxelSize()).minCoeff(); }

    /// Returns a grid around the brain with the reference's axes and cubic voxels.
    Geometry gridOf(double spacingMm) const {
        const Geometry& reference = inBrain_.geometry;
        const Point step = Point::Constant(spacingMm).cwiseQuotient(reference.voxelSize());
        constexpr int rim = quadratureRadius + 2;
        const Eigen::Vector3i size = box_.sizes().cwiseQuotient(step).cast<int>().array() + 2 * rim + 1;
        return {{size.x(), size.y(), size.z()},
                reference.toWorld * Eigen::Translation3d(box_.min() - rim * step) * Eigen::Scaling(step),
                reference.space};
    }

    /// Returns the reference on such a grid, counted only in and just around the brain.
    const PhaseTarget& outlineTarget(double spacingMm) {
        if (const auto known = targets_.find(spacingMm); known != targets_.end()) return known->second;
        const Geometry grid = gridOf(spacingMm);
        const Image weight = inBrain_.onGrid(grid);
        const auto grown = dilated({weight.values.begin(), weight.values.end()}, grid.shape);
        const auto sampled = Resampler::forFilters(backend_, shrunk(backend_, fixed_, blockPerSpacing * spacingMm), {0},
                                                   {Transform::Identity()}, grid);
        const auto weights = backend_.upload(std::vector<float>(grown.begin(), grown.end()));
        return targets_.try_emplace(spacingMm, backend_, grid, sampled, weights).first->second;
    }

    /// Returns the share of the brain that a transform takes to where the moving image is above a level.
    double shareIn(const Transform& transform, float level) const {
        const Transform toVoxels = head_.geometry.toWorld.inverse() * transform;
        const auto count = std::ranges::count_if(points_, [&](const Point& point) {
            const Index voxel = head_.geometry.nearest(toVoxels * point);
            return voxel >= 0 && !(head_.values[voxel] <= level);
        });
        return static_cast<double>(count) / static_cast<double>(points_.size());
    }

    void refine(std::vector<Match>& matches, const PhaseTarget& target, double spacingMm,
                const PhaseOptions& options) const {
        std::vector<Alignment> alignments;
        for (const Match& match : matches) alignments.push_back({match.transform});
        target.refine(shrunk(backend_, moving_, blockPerSpacing * spacingMm), std::vector<int>(matches.size(), 0),
                      alignments, options);
        for (std::size_t i = 0; i < matches.size(); ++i) {
            const Transform& transform = alignments[i].transform;
            // A sliver of overlap can agree well by chance.
            const double leastInHead = options_.affine ? 0.15 : 0.5;
            const bool counts = stretchesWithin(transform, 0.5, 1.4) && shareIn(transform, tissueLevel_) > leastInHead;
            matches[i] = {.transform = transform,
                          .agreement = counts ? alignments[i].agreement : 0,
                          .coverage = shareIn(transform, std::numeric_limits<float>::lowest())};
        }
    }

    void measureDetail(std::vector<Match>& matches) const {
        std::vector<Transform> transforms(matches.size());
        std::ranges::transform(matches, transforms.begin(), &Match::transform);
        const std::vector<double> details = detail_.correlations(moving_, transforms);
        for (std::size_t i = 0; i < matches.size(); ++i) matches[i].detail = details[i];
    }

    /// Keeps the best matches that lie apart, so that the second is a rival of the first and not its twin.
    void keepDistinct(std::vector<Match>& matches, std::size_t most, double apartMm) const {
        std::ranges::stable_sort(matches, std::greater<>(), scoreOf);
        std::vector<Match> kept;
        for (const Match& match : matches) {
            const auto isTwin = [&](const Match& other) {
                return distance(match.transform, other.transform) < apartMm;
            };
            if (kept.size() < most && std::ranges::none_of(kept, isTwin)) kept.push_back(match);
        }
        matches = std::move(kept);
    }

    Backend& backend_;
    Coregistration options_;
    Volumes fixed_;
    Volumes moving_;
    Image head_; ///< This is the moving image, in large voxels.
    float tissueLevel_;
    Image inBrain_;
    Eigen::AlignedBox3d box_;   ///< It holds the brain, and counts in the voxels of its grid.
    std::vector<Point> points_; ///< They stand for the brain, and are in millimetres.
    Domain inner_;
    DetailMatch detail_;
    std::map<double, PhaseTarget> targets_;
};

Flaw flawOf(const Match& match, const Coregistration& options) {
    // Images of unlike contrast agree less than like ones, even where they are aligned.
    const double leastAgreement = options.ignorePolarity ? 0.3 : 0.4;
    constexpr double leastDetailOfLikeImages = 0.15;
    constexpr double leastCoverage = 0.5;
    if (options.affine && match.coverage < leastCoverage) return Flaw::PartOfHead;
    if (match.agreement <= leastAgreement) return Flaw::PoorMatch;
    if (!options.ignorePolarity && match.detail < leastDetailOfLikeImages) return Flaw::PoorMatch;
    if (!options.start && !isUpright(match.transform)) return Flaw::Turned;
    if (match.rival > mostOfRival) return Flaw::Ambiguous;
    return stretchesWithin(match.transform, 0.55, 1.3) ? Flaw::None : Flaw::OddSize;
}

/// Returns the best place. That which the headers lead to wins a close contest, since they are evidence too.
Match bestOf(Search& search, const Coregistration& options) {
    constexpr double sureAgreement = 0.4;
    constexpr double mostMotionMm = 10;
    constexpr double twinsMm = 1.5 * finestMm;
    const auto hasSureDetail = [](const Match& match) { return std::abs(match.detail) > 0.3; };
    Match byHeaders = search.follow({options.start.value_or(Transform::Identity())})[0];
    if (options.start || (hasSureDetail(byHeaders) && byHeaders.agreement > sureAgreement)) {
        search.polish(byHeaders);
        return byHeaders;
    }

    std::vector<Match> found = search.follow(search.starts());
    std::erase_if(found,
                  [&](const Match& match) { return search.distance(match.transform, byHeaders.transform) < twinsMm; });
    found.push_back(byHeaders);
    std::ranges::stable_sort(found, std::greater<>(), scoreOf);
    Match best = found[0];
    if (found.size() > 1 && scoreOf(best) > 0) best.rival = scoreOf(found[1]) / scoreOf(best);
    const bool isClose = scoreOf(byHeaders) >= mostOfRival * scoreOf(best);
    search.polish(best);
    // A slab's outline fits in many places, so only its detail can overrule the headers.
    const auto isGuess = [&](const Match& match) { return search.isSlab() && !hasSureDetail(match); };
    if (search.distance(byHeaders.transform, Transform::Identity()) < mostMotionMm && (isClose || isGuess(best))) {
        search.polish(byHeaders);
        byHeaders.keptHeaders = isGuess(byHeaders);
        if (byHeaders.keptHeaders) byHeaders.transform.setIdentity();
        return byHeaders;
    }
    if (isGuess(best)) best.rival = 1;
    return best;
}

} // namespace

Match coregister(Backend& backend, const Image& reference, const Domain& brain, const Image& moving,
                 const Coregistration& options) {
    Search search(backend, reference, brain, moving, options);
    Match match = bestOf(search, options);
    match.flaw = flawOf(match, options);
    return match;
}

} // namespace boldscope
