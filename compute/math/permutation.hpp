#pragma once

#include "compute/kernels/permutation.hpp"
#include "compute/math/number.hpp"

namespace boldscope::math {

BOLDSCOPE_SHARED double shuffledValue(const double* group, const int* order, const int* signs, int index) {
    return signs[index] * group[order[index]];
}

BOLDSCOPE_SHARED float tiledValue(const TileShuffles& k, Index tile, Index entry) {
    const Index shuffle = tile * shuffleTile + entry % shuffleTile;
    const Index place = entry / shuffleTile;
    const float value = shuffle < k.shuffled.rows ? static_cast<float>(k.shuffled.row(shuffle)[place]) : 0.F;
    return place < k.shuffled.columns - k.weights ? value : abs(value);
}

/// The statistics of one tile of shuffles. `dots(column, of)` multiplies that column of them with `of(residuals)`.
template <class F, class Dots>
BOLDSCOPE_SHARED Registers<F, shuffleTile> partialCorrelations(ShuffledColumns columns, const Dots& dots) {
    Registers<F, shuffleTile> tested;
    Registers<F, shuffleTile> nuisance;
    const int firstSurplus = columns.tested + columns.nuisance;
    for (int column = 0; column < firstSurplus + columns.surplus; ++column) {
        const Registers<F, shuffleTile> dot = dots(column, [](F value) { return value; });
        const F sign(column < firstSurplus ? 1.F : -1.F);
        BOLDSCOPE_UNROLL
        for (int i = 0; i < shuffleTile; ++i) {
            if (column >= columns.tested) nuisance[i] += sign * dot[i] * dot[i];
            else tested[i] += columns.tested == 1 ? dot[i] : dot[i] * dot[i];
        }
    }
    Registers<F, shuffleTile> total;
    if (columns.weighted) total = dots(columns.count() - 1, [](F value) { return value * value; });
    BOLDSCOPE_UNROLL
    for (int i = 0; i < shuffleTile; ++i) {
        const F rest = (columns.weighted ? total[i] : F(1.F)) - nuisance[i];
        tested[i] = (columns.tested == 1 ? tested[i] : sqrt(tested[i])) * inverseSqrt(max(rest, F(1e-7F)));
    }
    return tested;
}

BOLDSCOPE_SHARED float heightOf(In table, float correlation) {
    const float place = heightKnotsPerUnit * sqrt(-::log1pf(-min(correlation * correlation, 0.9999999F)));
    const int knot = static_cast<int>(min(place, static_cast<float>(table.columns - 2)));
    return table.data[knot] + (place - static_cast<float>(knot)) * (table.data[knot + 1] - table.data[knot]);
}

/// Masses are summed as integers, which no order of addition changes.
constexpr float massUnitsPerOne = 1 << 20;

BOLDSCOPE_SHARED unsigned long long clusterShare(const LargestCluster& k, float correlation) {
    const float share = k.byMass ? max(heightOf(k.in.heights, correlation) - k.height, 0.F) : 1.F;
    return static_cast<unsigned long long>(share * massUnitsPerOne);
}

/// ∫ √size h² dh while a cluster keeps its size (Smith and Nichols 2009, NeuroImage 44:83, with E = 0.5 and H = 2).
BOLDSCOPE_SHARED float tfceGain(int size, float high, float low) {
    return sqrt(static_cast<float>(size)) * (high - low) * (high * high + high * low + low * low) * (1.F / 3);
}

} // namespace boldscope::math
