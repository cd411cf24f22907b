#pragma once

#include "compute/math/number.hpp"

namespace boldscope::cuda {

/// `Count` neighbouring voxels, which one thread moves with one instruction.
template <int Count> struct alignas(4 * Count) Pack {
    float values[Count];

    __device__ float& operator[](int index) { return values[index]; }
    __device__ float operator[](int index) const { return values[index]; }

    __device__ static Pack at(const float* from) { return *reinterpret_cast<const Pack*>(from); }

    __device__ void store(float* to) const { *reinterpret_cast<Pack*>(to) = *this; }
};

} // namespace boldscope::cuda
