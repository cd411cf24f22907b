#pragma once

#include "compute/kernels/warp.hpp"
#include "compute/math/number.hpp"

namespace boldscope::math {

/// Three numbers that belong together: a vector, or one voxel of three volumes.
template <class F> using Three = Registers<F, 3>;

template <class F> BOLDSCOPE_SHARED Three<F> filtered(In volumes, int voxel, Index step, const LineFilter& filter) {
    Three<F> sums;
    BOLDSCOPE_UNROLL
    for (int row = 0; row < 3; ++row) sums[row] = F(filter.weights[0]) * at<F>(volumes, row, voxel);
    BOLDSCOPE_UNROLL
    for (int i = 1; i <= mostFilterRadius; ++i) {
        if (i > filter.radius) break;
        BOLDSCOPE_UNROLL
        for (int row = 0; row < 3; ++row) {
            const F both = at<F>(volumes, row, voxel - i * step) + at<F>(volumes, row, voxel + i * step);
            sums[row] = F(filter.weights[i]) * both + sums[row];
        }
    }
    return sums;
}

template <class F> BOLDSCOPE_SHARED void putThree(Out volumes, int voxel, const Three<F>& values) {
    BOLDSCOPE_UNROLL
    for (int row = 0; row < 3; ++row) put(volumes, row, voxel, values[row]);
}

template <class F> BOLDSCOPE_SHARED F slope(In volume, int voxel, Index step) {
    return F(0.5F) * (at<F>(volume, 0, voxel + step) - at<F>(volume, 0, voxel - step));
}

template <class F> BOLDSCOPE_SHARED F clamped(F value, float low, float high) {
    return min(max(value, F(low)), F(high));
}

BOLDSCOPE_SHARED VoxelWork workOf(const SampleWarped& k) { return {k.part.voxels(), 0}; }

template <class F> BOLDSCOPE_SHARED void apply(const SampleWarped& k, Index item, Scratch<F> /*unused*/) {
    constexpr int count = Number<F>::lanes;
    const int voxel = k.part.voxelAt(item);
    const int line = voxel / k.part.shape.x;
    const int plane = line / k.part.shape.y;
    F place[3] = {F(static_cast<float>(voxel - line * k.part.shape.x)) + laneNumbers<F>(),
                  F(static_cast<float>(line - plane * k.part.shape.y)), F(static_cast<float>(plane))};
    if (k.field.given()) {
        BOLDSCOPE_UNROLL
        for (int axis = 0; axis < 3; ++axis) place[axis] = place[axis] + at<F>(k.field, axis, voxel);
    }
    F share[3];
    F beyond(0.F);
    int corners[count] = {};
    BOLDSCOPE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const float* map = k.map + Index{4} * axis;
        const auto last = static_cast<float>(k.from[axis] - 1);
        const F wanted = F(map[0]) * place[0] + F(map[1]) * place[1] + F(map[2]) * place[2] + F(map[3]);
        const F point = clamped(wanted, 0, last);
        beyond = max(beyond, abs(wanted - point));
        const F low = min(floor(point), F(last - 1));
        share[axis] = point - low;
        float lows[count];
        Number<F>::store(lows, low);
        for (int lane = 0; lane < count; ++lane)
            corners[lane] += static_cast<int>(lows[lane]) * static_cast<int>(k.from.step(axis));
    }
    for (int row = 0; row < k.sampled.rows; ++row) {
        F lines[4];
        BOLDSCOPE_UNROLL
        for (int i = 0; i < 4; ++i) {
            const float* first = k.volumes.row(row) + k.from.at(0, i % 2, i / 2);
            const F left = gather<F>(first, corners);
            lines[i] = left + share[0] * (gather<F>(first + 1, corners) - left);
        }
        const F below = lines[0] + share[1] * (lines[1] - lines[0]);
        const F above = lines[2] + share[1] * (lines[3] - lines[2]);
        const F value = F(k.gain) * (below + share[2] * (above - below));
        const F most = select(beyond > F(edgeReachVoxels), F(k.mostBeyondEdge), F(INFINITY));
        put(k.sampled, row, voxel, select(value > most, F(NAN), value));
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const FilterLines& k) { return {k.part.voxels(), 0}; }

template <class F> BOLDSCOPE_SHARED void apply(const FilterLines& k, Index item, Scratch<F> /*unused*/) {
    const int voxel = k.part.voxelAt(item);
    putThree(k.filtered, voxel, filtered<F>(k.volumes, voxel, k.part.shape.step(k.axis), k.filter));
}

BOLDSCOPE_SHARED VoxelWork workOf(const WindowProducts& k) { return {k.part.voxels(), 0}; }

template <class F> BOLDSCOPE_SHARED void apply(const WindowProducts& k, Index item, Scratch<F> /*unused*/) {
    const int voxel = k.part.voxelAt(item);
    Three<F> sums;
    for (int i = -k.window.radius; i <= k.window.radius; ++i) {
        const F moving = at<F>(k.moving, 0, voxel + i);
        const F weighted = F(k.window.weights[i < 0 ? -i : i]) * moving;
        sums[0] = weighted + sums[0];
        sums[1] = weighted * moving + sums[1];
        sums[2] = weighted * at<F>(k.fixed, 0, voxel + i) + sums[2];
    }
    putThree(k.products, voxel, sums);
}

BOLDSCOPE_SHARED VoxelWork workOf(const CorrelationForce& k) { return {k.part.voxels(), 0}; }

// The derivative is that of the voxel's own window alone (Avants et al. 2008, Medical Image Analysis 12:26).
template <class F> BOLDSCOPE_SHARED void apply(const CorrelationForce& k, Index item, Scratch<F> /*unused*/) {
    const int voxel = k.part.voxelAt(item);
    const Three<F> means = filtered<F>(k.products, voxel, k.part.shape.step(2), k.window);
    const F fixedMean = at<F>(k.fixedMoments, 0, voxel);
    const F fixedVariance = at<F>(k.fixedMoments, 1, voxel) - fixedMean * fixedMean + F(k.noiseVariance);
    const F movingVariance = means[1] - means[0] * means[0] + F(k.noiseVariance);
    const F gain = (means[2] - fixedMean * means[0]) / movingVariance;
    const F unexplained = at<F>(k.fixed, 0, voxel) - fixedMean - gain * (at<F>(k.moving, 0, voxel) - means[0]);
    const F pull = gain * unexplained / fixedVariance;
    const auto isKnown = abs(pull) < F(1e30F);
    BOLDSCOPE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const Index step = k.part.shape.step(axis);
        const F matching = select(isKnown, pull * slope<F>(k.moving, voxel, step), F(0.F));
        put(k.force, axis, voxel, F(k.stiffness) * slope<F>(k.pressure, voxel, step) + matching);
    }
}

/// Returns a step of about the same length wherever the force is steady, as Adam takes (Kingma and Ba 2015).
template <class F> BOLDSCOPE_SHARED Three<F> stepAlong(const AdvanceField& k, int voxel, const Three<F>& force) {
    constexpr float longestVoxels = 0.45F;
    const F squared = force[0] * force[0] + force[1] * force[1] + force[2] * force[2];
    const F usual = squared + F(k.lengthMemory) * (at<F>(k.history, 3, voxel) - squared);
    put(k.history, 3, voxel, usual);
    const F scale = F(k.stepVoxels) * at<F>(k.freedom, 0, voxel) * inverseSqrt(usual + F(k.leastForce * k.leastForce));
    Three<F> step;
    BOLDSCOPE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const F mean = force[axis] + F(k.forceMemory) * (at<F>(k.history, axis, voxel) - force[axis]);
        put(k.history, axis, voxel, mean);
        step[axis] = clamped(scale * mean, -longestVoxels, longestVoxels);
    }
    return step;
}

template <class F> BOLDSCOPE_SHARED F determinant(const F (&m)[3][3]) {
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) + m[0][1] * (m[1][2] * m[2][0] - m[1][0] * m[2][2]) +
           m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

BOLDSCOPE_SHARED VoxelWork workOf(const AdvanceField& k) { return {k.part.voxels(), 0}; }

// A step is under half a voxel, so the field's Taylor series composes the two. That, the smoothing and
// the pressure all come from the same six neighbours.
template <class F> BOLDSCOPE_SHARED void apply(const AdvanceField& k, Index item, Scratch<F> /*unused*/) {
    const int voxel = k.part.voxelAt(item);
    const Three<F> step = stepAlong(k, voxel, filtered<F>(k.force, voxel, k.part.shape.step(2), k.smoothing));
    F jacobian[3][3];
    F curvature[3][3];
    BOLDSCOPE_UNROLL
    for (int row = 0; row < 3; ++row) {
        const F own = at<F>(k.field, row, voxel);
        BOLDSCOPE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const F before = at<F>(k.field, row, voxel - k.part.shape.step(axis));
            const F after = at<F>(k.field, row, voxel + k.part.shape.step(axis));
            jacobian[row][axis] = F(0.5F) * (after - before) + F(row == axis ? 1.F : 0.F);
            curvature[row][axis] = before + after - own - own;
        }
    }
    const F volume = determinant(jacobian);
    // Near 1 this is the logarithm. It grows faster than that as a voxel is about to fold.
    constexpr float leastVolume = 0.01F;
    const F root = sqrt(max(volume, F(leastVolume)));
    put(k.pressure, 0, voxel, root - F(1.F) / root);

    // A voxel that is nearly crushed is smoothed as hard as is stable, which undoes a fold before it grows.
    constexpr float mostDiffusion = 0.16F;
    constexpr float crushedVolume = 0.2F;
    const F crush = max(F(1.F) - volume * F(1 / crushedVolume), F(0.F));
    const F diffusion = F(k.diffusion) * at<F>(k.freedom, 0, voxel) + F(2 * mostDiffusion) * crush;
    BOLDSCOPE_UNROLL
    for (int row = 0; row < 3; ++row) {
        F moved = at<F>(k.field, row, voxel);
        BOLDSCOPE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const F bending = min(F(0.5F) * step[axis] * step[axis] + diffusion, F(mostDiffusion));
            moved = jacobian[row][axis] * step[axis] + bending * curvature[row][axis] + moved;
        }
        put(k.advanced, row, voxel, moved);
    }
}

} // namespace boldscope::math
