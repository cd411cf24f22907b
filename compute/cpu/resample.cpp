#include "compute/cpu/convolve.hpp"
#include "compute/math/sampling.hpp"

namespace boldscope::BOLDSCOPE_ISA {
namespace {

constexpr int rim = 3;
constexpr int mostTaps = 9;
constexpr Index overhang = 64;

/// A volume with a mirrored rim. `origin` is its voxel (0, 0, 0).
struct Rimmed {
    float* origin;
    int rowPitch;
    int planePitch;
};

void fillRimmed(Rimmed to, const float* volume, Index pitch, Shape shape) {
    for (int z = -rim; z < shape.z + rim; ++z) {
        for (int y = -rim; y < shape.y + rim; ++y) {
            const float* row =
                volume + pitch * (math::mirrored(y, shape.y) + Index{shape.y} * math::mirrored(z, shape.z));
            float* out = to.origin + Index{z} * to.planePitch + Index{y} * to.rowPitch;
            std::memcpy(out, row, shape.x * sizeof(float));
            for (int i = 1; i <= rim; ++i) {
                out[-i] = row[math::mirrored(-i, shape.x)];
                out[shape.x - 1 + i] = row[math::mirrored(shape.x - 1 + i, shape.x)];
            }
        }
    }
}

/// The taps that any lane of a batch needs along one axis, with each lane's weight on them.
struct Taps {
    int first;
    int count;
    Batch weights[mostTaps];

    BOLDSCOPE_SHARED Taps(Batch position, float atFirstLane, float atLastLane)
        : first(static_cast<int>(::floorf(math::min(atFirstLane, atLastLane))) - 1),
          count(static_cast<int>(::floorf(math::max(atFirstLane, atLastLane))) + 3 - first) {
        const Batch start = position - Batch(static_cast<float>(first));
        for (int i = 0; i < count; ++i) weights[i] = math::cubicBSpline(start - Batch(static_cast<float>(i)));
    }
};

template <int Count> BOLDSCOPE_SHARED Batch weighTaps(Rimmed volume, const Taps& x, const Taps& y, const Taps& z) {
    const int count = Count > 0 ? Count : x.count;
    const float* plane =
        volume.origin + x.first + Index{y.first} * volume.rowPitch + Index{z.first} * volume.planePitch;
    Batch sum(0.F);
    for (int k = 0; k < z.count; ++k, plane += volume.planePitch) {
        const float* row = plane;
        Batch inPlane(0.F);
        for (int j = 0; j < y.count; ++j, row += volume.rowPitch) {
            Batch along = x.weights[0] * Batch::load_unaligned(row);
            for (int i = 1; i < count; ++i) along += x.weights[i] * Batch::load_unaligned(row + i);
            inPlane += y.weights[j] * along;
        }
        sum += z.weights[k] * inPlane;
    }
    return sum;
}

/// Under a small rotation, neighbouring outputs read neighbouring inputs. A few more taps, on which some lanes put no
/// weight, then let plain loads replace gathers, which cost ten times as much.
BOLDSCOPE_SHARED Batch sampleBatch(const Resample& k, Rimmed volume, const float* map, int x, int y, int z) {
    const auto fx = static_cast<float>(x);
    const auto fy = static_cast<float>(y);
    const auto fz = static_cast<float>(z);
    Batch point[3];
    for (int axis = 0; axis < 3; ++axis)
        point[axis] = math::mapped(map, axis, Batch(fx) + math::laneNumbers<Batch>(), fy, fz);
    const auto inside = math::inField(k, point);
    const Batch outside(k.outside);
    if (!xsimd::any(inside)) return outside;
    const auto end = [&](int axis, float lane) {
        const float position = math::mapped(map, axis, fx + lane, fy, fz);
        return axis == 0 ? position - lane
                         : math::min(math::max(position, -1.F), static_cast<float>(k.from[axis]) - 0.5F);
    };
    const Taps tx(point[0] - math::laneNumbers<Batch>(), end(0, 0), end(0, lanes - 1));
    const Taps ty(point[1], end(1, 0), end(1, lanes - 1));
    const Taps tz(point[2], end(2, 0), end(2, lanes - 1));
    const Batch sum = tx.count == 4 ? weighTaps<4>(volume, tx, ty, tz) : weighTaps<0>(volume, tx, ty, tz);
    return xsimd::select(inside, sum, outside);
}

void sampleVolume(const Resample k, Rimmed volume, const float* sharedMap, float* out) {
    float map[12];
    std::memcpy(map, sharedMap, sizeof map);
    const float drift = math::max(math::abs(map[0] - 1), math::max(math::abs(map[4]), math::abs(map[8])));
    const bool nearlyAligned = drift * lanes < mostTaps - 5;
    for (int z = 0; z < k.to.z; ++z) {
        for (int y = 0; y < k.to.y; ++y, out += k.to.x) {
            for (int x = 0; x < k.to.x; x += nearlyAligned ? lanes : 1) {
                if (nearlyAligned) storeSome(out + x, sampleBatch(k, volume, map, x, y, z), k.to.x - x);
                else out[x] = math::resampledVoxel(k, volume.origin, volume.rowPitch, volume.planePitch, map, x, y, z);
            }
        }
    }
}

} // namespace

void run(const Resample& k) {
    const Shape outer{k.from.x + 2 * rim, k.from.y + 2 * rim, k.from.z + 2 * rim};
    const Index rimmedSize = roundUp(outer.voxels() + 2 * overhang, rowPadding);
    const Index boxSize = k.prefilter.given() ? Box{nullptr, k.from}.size() : 0;
    parallelRanges(k.maps.rows, [&](Index begin, Index end) {
        float* memory = threadScratch(rimmedSize + 2 * boxSize + lineFloats(k.from, k.prefilter));
        // Lanes that put no weight on them still read here, and 0 × NaN is not 0.
        std::memset(memory, 0, overhang * sizeof(float));
        std::memset(memory + overhang + outer.voxels(), 0, overhang * sizeof(float));
        const Rimmed rimmed{memory + overhang + outer.at(rim, rim, rim), outer.x, outer.x * outer.y};
        const Box boxes[2] = {{memory + rimmedSize, k.from}, {memory + rimmedSize + boxSize, k.from}};
        for (Index output = begin; output < end; ++output) {
            const float* volume = k.volumes.row(k.scans.given() ? k.scans.data[output] : output);
            if (k.prefilter.given()) {
                for (Index row = 0; row < Index{k.from.y} * k.from.z; ++row) {
                    std::memcpy(boxes[0].row(row, 0), volume + row * k.from.x, k.from.x * sizeof(float));
                }
                for (int axis = 0; axis < 3; ++axis) {
                    convolve(boxes[axis % 2], boxes[1 - axis % 2], axis, k.prefilter, Edge::Mirror,
                             boxes[1].data + boxSize);
                }
                fillRimmed(rimmed, boxes[1].data, boxes[1].pitch(), k.from);
            } else {
                fillRimmed(rimmed, volume, k.from.x, k.from);
            }
            sampleVolume(k, rimmed, k.maps.row(output), k.resampled.row(output));
        }
    });
}

} // namespace boldscope::BOLDSCOPE_ISA
