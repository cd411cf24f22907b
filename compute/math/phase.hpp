#pragma once

#include "compute/kernels/registration.hpp"
#include "compute/math/number.hpp"

// Registration by local phase, after Eklund, Andersson and Knutsson 2010 (ICASSP).
namespace boldscope::math {

template <class F> struct Complex {
    F re;
    F im;
};

template <class F> BOLDSCOPE_SHARED Complex<F> timesConjugate(Complex<F> a, Complex<F> b) {
    return {a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
}

/// 0 where the filter meets a voxel without data.
template <class F> BOLDSCOPE_SHARED Complex<F> respond(const QuadratureTaps& taps, const float* centre, Index step) {
    Complex<F> sum{F(taps.even[0]) * load<F>(centre), F(0.F)};
    BOLDSCOPE_UNROLL
    for (int i = 1; i <= quadratureRadius; ++i) {
        if (taps.odd[i] == 0) break; // a short filter, for a thin slab
        const F before = load<F>(centre - i * step);
        const F after = load<F>(centre + i * step);
        sum = {F(taps.even[i]) * (before + after) + sum.re, F(taps.odd[i]) * (before - after) + sum.im};
    }
    // False for NaN, and for whatever a row's padding may hold.
    const auto known = abs(sum.re) + abs(sum.im) < F(1e18F);
    return {select(known, sum.re, F(0.F)), select(known, sum.im, F(0.F))};
}

template <class F> BOLDSCOPE_SHARED Complex<F> responseAt(In responses, int filter, Index voxel) {
    return {at<F>(responses, 2 * filter, voxel), at<F>(responses, 2 * filter + 1, voxel)};
}

BOLDSCOPE_SHARED VoxelWork workOf(const QuadratureFilter& k) { return {k.volume.columns, 0}; }

template <class F> BOLDSCOPE_SHARED void apply(const QuadratureFilter& k, Index voxel, Scratch<F> /*unused*/) {
    const F weight = k.weight.given() ? at<F>(k.weight, 0, voxel) : F(1.F);
    BOLDSCOPE_UNROLL
    for (int filter = 0; filter < 3; ++filter) {
        const auto response = respond<F>(k.filters.along[filter], k.volume.data + voxel, k.shape.step(filter));
        put(k.responses, 2 * filter, voxel, weight * response.re);
        put(k.responses, 2 * filter + 1, voxel, weight * response.im);
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const PhaseGradient& k) { return {k.responses.columns, 0}; }

template <class F> BOLDSCOPE_SHARED void apply(const PhaseGradient& k, Index voxel, Scratch<F> /*unused*/) {
    for (int filter = 0; filter < 3; ++filter) {
        const auto here = responseAt<F>(k.responses, filter, voxel);
        for (int axis = 0; axis < 3; ++axis) {
            const auto ahead = timesConjugate(responseAt<F>(k.responses, filter, voxel + k.shape.step(axis)), here);
            const auto behind = timesConjugate(here, responseAt<F>(k.responses, filter, voxel - k.shape.step(axis)));
            const F re = ahead.re + behind.re;
            const F im = ahead.im + behind.im;
            put(k.gradients, 3 * filter + axis, voxel, select(abs(re) + abs(im) > F(0.F), atan2(im, re), F(0.F)));
        }
    }
}

template <class K> constexpr int termCount = K::quadraticTerms + K::linearTerms + K::plainTerms;

/// The phase difference d enters as 2 tan(d/2): it equals d to second order, and with the certainty
/// c = |r m̄| cos⁴(d/2) it needs no arctangent. To ignore polarity, the angle is doubled first and halved after.
template <class F>
BOLDSCOPE_SHARED Registers<F, termCount<AMatrix>> termsOf(const AMatrix& k, Index volume, Index voxel) {
    Registers<F, termCount<AMatrix>> terms;
    BOLDSCOPE_UNROLL
    for (int filter = 0; filter < 3; ++filter) {
        auto product =
            timesConjugate(responseAt<F>(k.responses, filter, voxel),
                           respond<F>(k.filters.along[filter], k.moving.row(volume) + voxel, k.shape.step(filter)));
        const F squared = product.re * product.re + product.im * product.im;
        const F inverse = inverseSqrt(max(squared, F(tiny)));
        if (k.ignorePolarity) {
            product = {(product.re * product.re - product.im * product.im) * inverse,
                       product.re * product.im * inverse};
        }
        const F halfCosine2 = F(0.5F) + F(0.5F) * product.re * inverse;
        const F certainty = squared * inverse * halfCosine2 * halfCosine2;
        const F pull = product.im * halfCosine2;
        F gradient[3];
        BOLDSCOPE_UNROLL
        for (int i = 0; i < 3; ++i) {
            gradient[i] = at<F>(k.gradients, 3 * filter + i, voxel);
            const F weighted = certainty * gradient[i];
            BOLDSCOPE_UNROLL
            for (int j = 0; j <= i; ++j) terms[i * (i + 1) / 2 + j] += weighted * gradient[j];
            terms[6 + i] += pull * gradient[i];
        }
        terms[9] += squared * inverse;
        terms[10] += product.re;
    }
    return terms;
}

template <class F> BOLDSCOPE_SHARED Registers<F, 3> termsOf(const ClassicAMatrix& k, Index /*volume*/, Index voxel) {
    Registers<F, 3> terms;
    BOLDSCOPE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const F weighted = at<F>(k.certainties, axis, voxel) * at<F>(k.gradients, axis, voxel);
        terms[axis] = weighted * weighted;
    }
    return terms;
}

BOLDSCOPE_SHARED float fromCentre(int index, int count) {
    return static_cast<float>(index) - 0.5F * static_cast<float>(count - 1);
}

/// Sums terms along one line of voxels parallel to `Axis`. Only that coordinate's powers change along it.
template <class K, class F, int Axis> class LineMoments {
public:
    BOLDSCOPE_SHARED void add(const Registers<F, termCount<K>>& terms, F position) {
        BOLDSCOPE_UNROLL
        for (int term = 0; term < termCount<K>; ++term) {
            powers_[0][term] += terms[term];
            if (degreeOf(term) > 0) powers_[1][term] += terms[term] * position;
            if (degreeOf(term) > 1) powers_[2][term] += terms[term] * (position * position);
        }
    }

    /// Calls `emit(index, value)` for each of the kernel's sums. `line` holds the line's two fixed coordinates.
    template <class Emit> BOLDSCOPE_SHARED void spread(F x, F y, F z, Emit&& emit) const {
        const F line[4] = {F(1.F), Axis == 0 ? F(1.F) : x, Axis == 1 ? F(1.F) : y, Axis == 2 ? F(1.F) : z};
        BOLDSCOPE_UNROLL
        for (int term = 0; term < termCount<K>; ++term) {
            BOLDSCOPE_UNROLL
            for (int pair = 0; pair < 16; ++pair) {
                // A monomial is the product of factors a ≤ b out of 1, x, y, z.
                const int a = pair / 4;
                const int b = pair % 4;
                if (a > b || int{a > 0} + int{b > 0} > degreeOf(term)) continue;
                const int power = int{a == Axis + 1} + int{b == Axis + 1};
                emit(firstSumOf(term) + a * (7 - a) / 2 + b, powers_[power][term] * line[a] * line[b]);
            }
        }
    }

private:
    BOLDSCOPE_SHARED static constexpr int degreeOf(int term) {
        return int{term < K::quadraticTerms} + int{term < K::quadraticTerms + K::linearTerms};
    }
    BOLDSCOPE_SHARED static constexpr int firstSumOf(int term) {
        if (degreeOf(term) == 2) return term * quadraticMonomials;
        if (degreeOf(term) == 1)
            return K::quadraticTerms * quadraticMonomials + (term - K::quadraticTerms) * linearMonomials;
        return sumCount<K> - termCount<K> + term;
    }

    Registers<F, termCount<K>> powers_[3];
};

} // namespace boldscope::math
