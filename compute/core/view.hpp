#pragma once

#include <cassert>
#include <concepts>
#include <cstdint>

// Shared code is always inlined: an out-of-line copy built for AVX-512 could be linked into the baseline path.
#ifdef __CUDACC__
#define BOLDSCOPE_SHARED __host__ __device__ __forceinline__
#else
#define BOLDSCOPE_SHARED [[gnu::always_inline]] inline
#endif

#if defined(__CUDA_ARCH__)
#define BOLDSCOPE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define BOLDSCOPE_UNROLL
#else
#define BOLDSCOPE_UNROLL _Pragma("GCC unroll 48")
#endif

// For loops of unknown length whose loads the GPU should start several turns ahead. A CPU does so by itself.
#ifdef __CUDA_ARCH__
#define BOLDSCOPE_OVERLAP _Pragma("unroll 8")
#else
#define BOLDSCOPE_OVERLAP
#endif

namespace boldscope {

using Index = std::int64_t;

BOLDSCOPE_SHARED constexpr Index divideUp(Index count, Index step) { return (count + step - 1) / step; }
BOLDSCOPE_SHARED constexpr Index roundUp(Index count, Index step) { return divideUp(count, step) * step; }
/// Entries in the first `rows` rows of a packed lower triangle.
BOLDSCOPE_SHARED constexpr Index triangle(Index rows) { return rows * (rows + 1) / 2; }

/// Rows are padded to a multiple of this, so that no kernel needs a loop for a row's tail.
constexpr Index rowPadding = 32;

/// Rows of values in a back end's memory. In a time series a row is a scan and a column is a voxel.
template <class T> struct View {
    T* data = nullptr;
    Index rows = 0;
    Index columns = 0;
    Index stride = 0;

    BOLDSCOPE_SHARED T* row(Index index) const { return data + index * stride; }
    BOLDSCOPE_SHARED bool given() const { return data != nullptr; }
    BOLDSCOPE_SHARED Index bytes() const { return rows * columns * static_cast<Index>(sizeof(T)); }
    BOLDSCOPE_SHARED View slice(Index first, Index count) const { return {row(first), count, columns, stride}; }
    template <std::same_as<const T> Constant> BOLDSCOPE_SHARED operator View<Constant>() const {
        return {data, rows, columns, stride};
    }
};

/// Says whether kernels may load and store whole groups of `rowPadding` values up to the end of each row of these
/// views. A view that is not given counts as padded.
template <class... Views> bool arePadded(const Views&... views) {
    return ((!views.given() || (views.stride % rowPadding == 0 && views.stride >= views.columns)) && ...);
}

using In = View<const float>;
using Out = View<float>;
using Indices = View<const int>;

/// The size of a voxel grid. x varies fastest in memory.
struct Shape {
    int x = 1;
    int y = 1;
    int z = 1;

    BOLDSCOPE_SHARED Index voxels() const { return Index{x} * y * z; }
    BOLDSCOPE_SHARED int operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
    BOLDSCOPE_SHARED Index step(int axis) const { return axis == 0 ? 1 : (axis == 1 ? x : Index{x} * y); }
    BOLDSCOPE_SHARED Index at(Index i, Index j, Index k) const { return i + x * (j + y * k); }
    bool operator==(const Shape&) const = default;
};

} // namespace boldscope
