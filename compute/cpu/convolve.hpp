#pragma once

#include "compute/cpu/simd.hpp"

namespace boldscope::BOLDSCOPE_ISA {

/// A volume in a thread's scratch memory, with rows padded to whole batches.
struct Box {
    float* data;
    Shape shape;

    Index pitch() const { return roundUp(shape.x, lanes); }
    Index size() const { return pitch() * shape.y * shape.z; }
    float* row(Index y, Index z) const { return data + pitch() * (y + shape.y * z); }
};

enum class Edge { Zero, Mirror };

/// The floats that `convolve` needs for its `line`.
BOLDSCOPE_SHARED Index lineFloats(Shape shape, In taps) { return roundUp(shape.x + taps.columns + lanes, rowPadding); }

void convolve(Box in, Box out, int axis, In taps, Edge edge, float* line);

} // namespace boldscope::BOLDSCOPE_ISA
