#include "compute/core/parallel.hpp"

#include "compute/core/buffer.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>

namespace boldscope {

int availableThreads() { return tbb::info::default_concurrency(); }

float* threadScratch(Index floats) {
    thread_local Buffer<float> scratch;
    if (scratch.columns < floats) scratch = hostBuffer(1, floats);
    return scratch.data;
}

HostFloats::HostFloats(Index count) : data(new float[count]) {}
HostFloats::~HostFloats() { delete[] data; }

void parallelRanges(Index count, const void* work, void (*call)(const void*, Index, Index)) {
    tbb::parallel_for(tbb::blocked_range<Index>(0, count),
                      [&](const tbb::blocked_range<Index>& range) { call(work, range.begin(), range.end()); });
}

} // namespace boldscope
