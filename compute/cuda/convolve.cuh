#pragma once

#include "compute/cuda/device.cuh"

namespace boldscope::cuda {

/// How many scans a kernel with temporary volumes takes at once.
Index scansAtOnce(const Device& device, Index voxels);

enum class Edge { Zero, Mirror };

/// One pass of a separable filter of any length. With `scans`, output row i comes from input row scans[i].
void convolve(Device& device, In in, const int* scans, Out out, Shape shape, int axis, In taps, Edge edge);

} // namespace boldscope::cuda
