#pragma once

#include "compute/kernels/spatial.hpp"
#include "compute/math/filtering.hpp"

namespace boldscope::math {

template <class F> BOLDSCOPE_SHARED F cubicBSpline(F distance) {
    const F far = max(F(2.F) - abs(distance), F(0.F));
    const F near = max(F(1.F) - abs(distance), F(0.F));
    return far * far * far * F(1.F / 6) - near * near * near * F(4.F / 6);
}

template <class F> BOLDSCOPE_SHARED F mapped(const float* map, int axis, F x, float y, float z) {
    const float* row = map + 4 * axis;
    return F(row[0]) * x + F(row[1] * y + row[2] * z + row[3]);
}

template <class F> BOLDSCOPE_SHARED auto inField(const Resample& k, const F (&point)[3]) {
    F clearance(1.F);
    BOLDSCOPE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        clearance = min(clearance, min(point[axis], F(static_cast<float>(k.from[axis] - 1)) - point[axis]));
    }
    return clearance >= F(k.margin);
}

/// One output voxel, through any map. `rowPitch` and `planePitch` say how `volume` is laid out.
BOLDSCOPE_SHARED float resampledVoxel(const Resample& k, const float* volume, int rowPitch, int planePitch,
                                      const float* map, int x, int y, int z) {
    float point[3];
    BOLDSCOPE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        point[axis] = mapped(map, axis, static_cast<float>(x), static_cast<float>(y), static_cast<float>(z));
    }
    if (!inField(k, point)) return k.outside;
    float weights[3][4];
    int offsets[3][4];
    BOLDSCOPE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const int first = static_cast<int>(::floorf(point[axis])) - 1;
        const int pitch = axis == 0 ? 1 : (axis == 1 ? rowPitch : planePitch);
        BOLDSCOPE_UNROLL
        for (int i = 0; i < 4; ++i) {
            weights[axis][i] = cubicBSpline(point[axis] - static_cast<float>(first + i));
            offsets[axis][i] = mirrored(first + i, k.from[axis]) * pitch;
        }
    }
    float sum = 0;
    BOLDSCOPE_UNROLL
    for (int line = 0; line < 16; ++line) {
        const float* row = volume + offsets[2][line / 4] + offsets[1][line % 4];
        float along = 0;
        BOLDSCOPE_UNROLL
        for (int i = 0; i < 4; ++i) along += weights[0][i] * row[offsets[0][i]];
        sum += weights[2][line / 4] * weights[1][line % 4] * along;
    }
    return sum;
}

} // namespace boldscope::math
