#include "compute/cpu/convolve.hpp"

#include "compute/math/filtering.hpp"

namespace boldscope::BOLDSCOPE_ISA {
namespace {

/// out[x] = Σ taps[i] · rowAt(i)[x] for `Count` batches, which keep that many multipliers busy.
template <int Count, class RowAt>
BOLDSCOPE_SHARED void combineBatches(float* out, Index x, const float* taps, int first, int end, const RowAt& rowAt) {
    math::Registers<Batch, Count> sums;
    for (int i = first; i < end; ++i) {
        const float* row = rowAt(i) + x;
        const Batch tap(taps[i]);
        BOLDSCOPE_UNROLL
        for (int b = 0; b < Count; ++b) sums[b] += tap * Batch::load_unaligned(row + Index{b} * lanes);
    }
    BOLDSCOPE_UNROLL
    for (int b = 0; b < Count; ++b) sums[b].store_unaligned(out + x + Index{b} * lanes);
}

template <class RowAt>
BOLDSCOPE_SHARED void combineRows(float* out, Index width, const float* taps, int first, int end, const RowAt& rowAt) {
    Index x = 0;
    for (; x + Index{4} * lanes <= width; x += Index{4} * lanes) combineBatches<4>(out, x, taps, first, end, rowAt);
    const Index left = (width - x) / lanes;
    if (left == 3) combineBatches<3>(out, x, taps, first, end, rowAt);
    if (left == 2) combineBatches<2>(out, x, taps, first, end, rowAt);
    if (left == 1) combineBatches<1>(out, x, taps, first, end, rowAt);
}

void convolveRows(Box in, Box out, In taps, Edge edge, float* line) {
    const int count = static_cast<int>(taps.columns);
    const int radius = count / 2;
    const int width = in.shape.x;
    std::memset(line, 0, lineFloats(in.shape, taps) * sizeof(float));
    for (Index row = 0; row < Index{in.shape.y} * in.shape.z; ++row) {
        const float* values = in.row(row, 0);
        std::memcpy(line + radius, values, width * sizeof(float));
        for (int i = 1; edge == Edge::Mirror && i <= radius; ++i) {
            line[radius - i] = values[math::mirrored(-i, width)];
            line[radius + width - 1 + i] = values[math::mirrored(width - 1 + i, width)];
        }
        combineRows(out.row(row, 0), in.pitch(), taps.data, 0, count, [&](int i) { return line + i; });
    }
}

} // namespace

void convolve(Box in, Box out, int axis, In taps, Edge edge, float* line) {
    if (axis == 0) {
        convolveRows(in, out, taps, edge, line);
        return;
    }
    const int count = static_cast<int>(taps.columns);
    const int radius = count / 2;
    const int length = in.shape[axis];
    const Index step = axis == 1 ? in.pitch() : in.pitch() * in.shape.y;
    for (int z = 0; z < in.shape.z; ++z) {
        for (int y = 0; y < in.shape.y; ++y) {
            const int start = (axis == 1 ? y : z) - radius;
            const float* origin = axis == 1 ? in.row(0, z) : in.row(y, 0);
            if (edge == Edge::Mirror && (start < 0 || start + count > length)) {
                combineRows(out.row(y, z), in.pitch(), taps.data, 0, count,
                            [&](int i) { return origin + math::mirrored(start + i, length) * step; });
            } else {
                combineRows(out.row(y, z), in.pitch(), taps.data, start < 0 ? -start : 0,
                            static_cast<int>(least(count, length - start)),
                            [&](int i) { return origin + (start + i) * step; });
            }
        }
    }
}

} // namespace boldscope::BOLDSCOPE_ISA
