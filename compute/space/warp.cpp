#include "compute/space/warp.hpp"

namespace boldscope {
namespace {

using Lanes = Eigen::Array4f;

Lanes lanesOf(const Point& point) {
    return {static_cast<float>(point.x()), static_cast<float>(point.y()), static_cast<float>(point.z()), 0};
}

Point pointOf(const Lanes& lanes) { return {lanes.x(), lanes.y(), lanes.z()}; }

Lanes cross(const Lanes& a, const Lanes& b) { return a.matrix().cross3(b.matrix()); }

/// Turns the derivatives of a shift into the columns of the Jacobian matrix.
void addIdentity(std::array<Lanes, 3>& slopes) {
    slopes[0] += Lanes(1, 0, 0, 0);
    slopes[1] += Lanes(0, 1, 0, 0);
    slopes[2] += Lanes(0, 0, 1, 0);
}

} // namespace

Warp::Warp(const std::vector<WarpField>& fields) {
    for (const auto& [grid, shifts, rim] : fields) {
        assert(shifts.rows == 3 && shifts.memory()->onHost() && grid.toWorld.linear().isDiagonal());
        const auto spacingMm = static_cast<float>(grid.voxelSize().x());
        const auto interleaved = hostBuffer(1, 3 * shifts.columns + 1);
        parallelFor(shifts.columns, [&](Index voxel) {
            for (int axis = 0; axis < 3; ++axis)
                interleaved.data[3 * voxel + axis] = spacingMm * shifts.row(axis)[voxel];
        });
        levels_.push_back({.shape = grid.shape,
                           .shifts = interleaved,
                           .origin = lanesOf(grid.worldOf(0)),
                           .first = lanesOf(Point::Constant(rim)),
                           .end = lanesOf(grid.extent().array() - 1 - rim) + Lanes(0, 0, 0, 1),
                           .voxelsPerMm = 1 / spacingMm});
    }
}

[[gnu::flatten]] Warp::Lanes Warp::shiftAt(const Lanes& point, std::array<Lanes, 3>* slopes) const {
    const auto between = [](const Lanes& a, const Lanes& b, float share) { return Lanes(a + share * (b - a)); };
    const Lanes used(1, 1, 1, 0);
    for (const Level& level : levels_) {
        const Lanes place = (point - level.origin) * level.voxelsPerMm;
        if (!((place >= level.first) && (place < level.end)).all()) continue;
        const Eigen::Array4i low = place.cast<int>();
        const Lanes share = place - low.cast<float>();
        std::array<Lanes, 4> rises;
        std::array<Lanes, 4> lines;
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
            const float* left = level.shifts.data + 3 * level.shape.at(low.x(), low.y() + i % 2, low.z() + i / 2);
            rises[i] = Lanes::Map(left + 3) - Lanes::Map(left);
            lines[i] = Lanes::Map(left) + share.x() * rises[i];
        }
        const Lanes below = between(lines[0], lines[1], share.y());
        const Lanes above = between(lines[2], lines[3], share.y());
        if (slopes != nullptr) {
            const Lanes scale = level.voxelsPerMm * used;
            *slopes = {scale * between(between(rises[0], rises[1], share.y()), between(rises[2], rises[3], share.y()),
                                       share.z()),
                       scale * between(lines[1] - lines[0], lines[3] - lines[2], share.z()), scale * (above - below)};
        }
        return used * between(below, above, share.z());
    }
    if (slopes != nullptr) slopes->fill(Lanes::Zero());
    return Lanes::Zero();
}

[[gnu::flatten]] Point Warp::operator()(const Point& point) const { return point + pointOf(shiftAt(lanesOf(point))); }

// This is Newton's method. Subtracting the shift again and again would diverge wherever the warp doubles a length.
[[gnu::flatten]] Point Warp::sourceOf(const Point& point) const {
    constexpr int mostSteps = 40;
    constexpr float toleranceMm = 0.01F;
    constexpr float leastVolume = 0.01F;
    const Lanes wanted = lanesOf(point);
    Lanes best = wanted;
    Lanes step = Lanes::Zero();
    float leastMiss = std::numeric_limits<float>::infinity();
    for (int round = 0; round < mostSteps; ++round) {
        std::array<Lanes, 3> slopes;
        const Lanes place = best + step;
        const Lanes miss = wanted - place - shiftAt(place, &slopes);
        const float squared = miss.square().sum();
        if (squared < toleranceMm * toleranceMm) return pointOf(place);
        if (!(squared < leastMiss)) {
            step /= 2;
            continue;
        }
        best = place;
        // The slopes at the first guess are those of another part of the brain, so it takes the plain shift.
        leastMiss = round == 0 ? leastMiss : squared;
        addIdentity(slopes);
        const Lanes normal = cross(slopes[1], slopes[2]);
        const float volume = (slopes[0] * normal).sum();
        step = miss;
        if (round > 0 && volume > leastVolume)
            step = Lanes((miss * normal).sum(), (miss * cross(slopes[2], slopes[0])).sum(),
                         (miss * cross(slopes[0], slopes[1])).sum(), 0) /
                   volume;
    }
    return pointOf(best);
}

double Warp::jacobianAt(const Point& point) const {
    const float spacingMm = 1 / levels_.front().voxelsPerMm;
    std::array<Lanes, 3> slopes;
    for (int axis = 0; axis < 3; ++axis) {
        const Point step = spacingMm * Point::Unit(axis);
        slopes.at(axis) = (shiftAt(lanesOf(point + step)) - shiftAt(lanesOf(point - step))) / (2 * spacingMm);
    }
    addIdentity(slopes);
    return (slopes[0] * cross(slopes[1], slopes[2])).sum();
}

Index Warp::bytes() const {
    return std::ranges::fold_left(levels_, Index{0},
                                  [](Index sum, const Level& level) { return sum + level.shifts.bytes(); });
}

} // namespace boldscope
