#pragma once

#include "compute/core/view.hpp"

#include <cmath>
#include <cstring>

// Formulas are templates over a number type F: float on the GPU, where a thread is a voxel, and an xsimd batch on the
// CPU, where a lane is. The batch's own functions are found by argument-dependent lookup.
namespace boldscope::math {

template <class F> struct Number {
    static constexpr int lanes = F::size;
    static constexpr int scratchStride = lanes;
    static constexpr int scansInRegisters = lanes == 16 ? 16 : 8; // only AVX-512 has 32 registers
    BOLDSCOPE_SHARED static F load(const float* from) { return F::load_unaligned(from); }
    BOLDSCOPE_SHARED static void store(float* to, F value) { value.store_unaligned(to); }
};

template <> struct Number<float> {
    static constexpr int lanes = 1;
    static constexpr int scratchStride = 32; // a warp's working memory is interleaved
    static constexpr int scansInRegisters = 32;
    BOLDSCOPE_SHARED static float load(const float* from) { return *from; }
    BOLDSCOPE_SHARED static void store(float* to, float value) { *to = value; }
};

BOLDSCOPE_SHARED float select(bool condition, float yes, float no) { return condition ? yes : no; }
BOLDSCOPE_SHARED float sqrt(float x) { return ::sqrtf(x); }
BOLDSCOPE_SHARED float floor(float x) { return ::floorf(x); }
BOLDSCOPE_SHARED float abs(float x) { return ::fabsf(x); }

BOLDSCOPE_SHARED float atan2(float y, float x) { return ::atan2f(y, x); }
#ifdef __CUDA_ARCH__
BOLDSCOPE_SHARED float max(float a, float b) { return ::fmaxf(a, b); }
BOLDSCOPE_SHARED float min(float a, float b) { return ::fminf(a, b); }
BOLDSCOPE_SHARED float inverseSqrt(float x) { return ::rsqrtf(x); }
BOLDSCOPE_SHARED float sin(float x) { return ::sinpif(x * 0.318309886F); } // sinf keeps a table in local memory
#else
BOLDSCOPE_SHARED float sin(float x) { return ::sinf(x); }
BOLDSCOPE_SHARED float max(float a, float b) { return a > b ? a : b; }
BOLDSCOPE_SHARED float min(float a, float b) { return a < b ? a : b; }
#endif
/// Of numbers that are not negative.
template <class F> BOLDSCOPE_SHARED F largestOf(F a, F b, F c) {
#ifdef __CUDA_ARCH__
    // They order as their bits do, and Hopper compares three integers at once.
    return __int_as_float(__vimax3_s32(__float_as_int(a), __float_as_int(b), __float_as_int(c)));
#else
    return max(a, max(b, c));
#endif
}
template <class F> BOLDSCOPE_SHARED F inverseSqrt(F x) { return F(1.F) / sqrt(x); }

/// Keeps a flat or empty series from dividing by zero.
constexpr float tiny = 1e-30F;

template <class F> BOLDSCOPE_SHARED F load(const float* from) { return Number<F>::load(from); }
/// For data that streams past, and must not push the shared tables out of the GPU's cache.
template <class F> BOLDSCOPE_SHARED F loadOnce(const float* from) {
#ifdef __CUDA_ARCH__
    return __ldcg(from);
#else
    return load<F>(from);
#endif
}
template <class F> BOLDSCOPE_SHARED F at(In values, Index row, Index voxel) { return load<F>(values.row(row) + voxel); }
template <class F> BOLDSCOPE_SHARED void put(Out values, Index row, Index voxel, F value) {
    Number<F>::store(values.row(row) + voxel, value);
}
template <class F> BOLDSCOPE_SHARED void addTo(Out values, Index row, Index voxel, F value) {
    put(values, row, voxel, at<F>(values, row, voxel) + value);
}

/// Returns 0 in the first lane, 1 in the second, and so on.
template <class F> BOLDSCOPE_SHARED F laneNumbers() {
    float numbers[Number<F>::lanes];
    for (int lane = 0; lane < Number<F>::lanes; ++lane) numbers[lane] = static_cast<float>(lane);
    return load<F>(numbers);
}

template <class F> BOLDSCOPE_SHARED F gather(const float* from, const int* indices) {
    float values[Number<F>::lanes];
    for (int lane = 0; lane < Number<F>::lanes; ++lane) values[lane] = from[indices[lane]];
    return load<F>(values);
}

/// `Count` consecutive values that all voxels share. The GPU fetches them four at a time, from an aligned address.
template <int Count> class Uniform {
public:
#ifdef __CUDA_ARCH__
    BOLDSCOPE_SHARED explicit Uniform(const float* from) {
        BOLDSCOPE_UNROLL
        for (int i = 0; i < divideUp(Count, 4); ++i) {
            const float4 four = reinterpret_cast<const float4*>(from)[i];
            std::memcpy(values_ + 4 * i, &four, sizeof four);
        }
    }
#else
    BOLDSCOPE_SHARED explicit Uniform(const float* from) : values_(from) {}
#endif
    BOLDSCOPE_SHARED float operator[](int index) const { return values_[index]; }

private:
#ifdef __CUDA_ARCH__
    float values_[roundUp(Count, 4)];
#else
    const float* values_;
#endif
};

/// `Count` numbers that stay in registers, and start at zero.
template <class F, int Count> struct Registers {
    F values[Count];

    BOLDSCOPE_SHARED Registers() {
        BOLDSCOPE_UNROLL
        for (int i = 0; i < Count; ++i) values[i] = F(0.F);
    }
    BOLDSCOPE_SHARED F& operator[](int index) { return values[index]; }
    BOLDSCOPE_SHARED const F& operator[](int index) const { return values[index]; }

    /// The inner step of every matrix product here.
    BOLDSCOPE_SHARED void addScaled(F factor, const float* shared) {
        const Uniform<Count> row(shared);
        BOLDSCOPE_UNROLL
        for (int i = 0; i < Count; ++i) values[i] = factor * F(row[i]) + values[i];
    }
};

/// A voxel's private working array, of a length that is known only at run time.
template <class F> struct Scratch {
    float* data;

    BOLDSCOPE_SHARED F operator[](int index) const { return load<F>(data + index * Number<F>::scratchStride); }
    BOLDSCOPE_SHARED void set(int index, F value) const {
        Number<F>::store(data + index * Number<F>::scratchStride, value);
    }
    BOLDSCOPE_SHARED Scratch from(int index) const { return {data + index * Number<F>::scratchStride}; }
    BOLDSCOPE_SHARED void clear(int first, int end) const {
        for (int i = first; i < end; ++i) set(i, F(0.F));
    }
    BOLDSCOPE_SHARED void fill(In values, Index voxel) const {
        for (int i = 0; i < values.rows; ++i) set(i, at<F>(values, i, voxel));
    }
};

BOLDSCOPE_SHARED int rowsOf(In values) { return static_cast<int>(values.rows); }

/// What a back end must know to run a kernel whose voxels are independent. Such a kernel has `workOf(kernel)` and
/// `apply<F>(kernel, voxel, scratch)`, and needs no code of its own in either back end.
struct VoxelWork {
    Index voxels;
    int scratch;
};

} // namespace boldscope::math
