#pragma once

#include "compute/kernels/series.hpp"
#include "compute/math/least_squares.hpp"

namespace boldscope::math {

template <class F> struct Moments {
    F offset;
    F sum = F(0.F);
    F squares = F(0.F);

    BOLDSCOPE_SHARED void add(F value) {
        const F centred = value - offset;
        sum = sum + centred;
        squares = centred * centred + squares;
    }
    BOLDSCOPE_SHARED void finish(const VoxelMoments& k, Index voxel) const {
        const F count(static_cast<float>(k.scans.columns));
        put(k.moments, 0, voxel, offset + sum / count);
        put(k.moments, 1, voxel, sqrt(max(squares - sum * sum / count, F(0.F)) / max(count - F(1.F), F(1.F))));
    }
};

template <class F>
BOLDSCOPE_SHARED void addScanMoments(const ScanMoments& k, Index scan, Index voxel, F& signal, F& change) {
    const F weight = at<F>(k.weights, 0, voxel);
    const F now = select(weight > F(0.F), at<F>(k.series, scan, voxel), F(0.F));
    const F before = select(weight > F(0.F), at<F>(k.series, scan > 0 ? scan - 1 : 0, voxel), F(0.F));
    signal = weight * now + signal;
    change = weight * (now - before) * (now - before) + change;
}

template <class F> BOLDSCOPE_SHARED F sinc(F x) {
    const F angle = max(abs(x) * F(3.14159265F), F(1e-6F));
    return sin(angle) / angle;
}

constexpr int shiftTaps = 2 * filterBlock;
static_assert(2 * shiftRadius + 1 <= shiftTaps);

BOLDSCOPE_SHARED VoxelWork workOf(const ShiftInTime& k) {
    return {k.series.columns, 2 * shiftTaps + inBlocks(k.series.rows) + filterBlock};
}

template <class F> BOLDSCOPE_SHARED void apply(const ShiftInTime& k, Index voxel, Scratch<F> taps) {
    const int scans = rowsOf(k.series);
    const F shift = at<F>(k.shift, 0, voxel);
    F total(0.F);
    for (int i = 0; i < shiftTaps; ++i) {
        const F distance = F(static_cast<float>(i - shiftRadius)) - shift;
        const F reach(static_cast<float>(shiftRadius));
        taps.set(i, select(abs(distance) < reach, sinc(distance) * sinc(distance / reach), F(0.F)));
        total = total + taps[i];
    }
    const Scratch<F> signal = taps.from(shiftTaps);
    for (int i = 0; i < inBlocks(scans) + shiftTaps + filterBlock; ++i) {
        signal.set(i, at<F>(k.series, k.source.data[mirrored(i - shiftRadius, scans)], voxel));
    }
    correlate(taps, shiftTaps, signal, signal, scans);
    const F scale = F(1.F) / total;
    for (int scan = 0; scan < scans; ++scan) {
        const bool own = k.source.data[scan] == scan;
        put(k.shifted, scan, voxel, own ? scale * signal[scan] : at<F>(k.series, scan, voxel));
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const PickVoxels& k) { return {k.picked.columns, 0}; }

template <class F> BOLDSCOPE_SHARED void apply(const PickVoxels& k, Index voxel, Scratch<F> /*unused*/) {
    for (int first = 0; first < k.series.rows; first += stretchScans) {
        Registers<F, stretchScans> values; // so that all loads are under way before the first is stored
        BOLDSCOPE_UNROLL
        for (int i = 0; i < stretchScans; ++i) {
            if (first + i < k.series.rows) values[i] = gather<F>(k.series.row(first + i), k.voxels.data + voxel);
        }
        BOLDSCOPE_UNROLL
        for (int i = 0; i < stretchScans; ++i) {
            if (first + i < k.series.rows) put(k.picked, first + i, voxel, values[i]);
        }
    }
}

} // namespace boldscope::math
