#pragma once

#include "compute/core/view.hpp"

namespace boldscope {

/// The cores that this process may use.
int availableThreads();

/// Working memory of the calling thread, aligned and with unspecified content. It lasts until the next call.
float* threadScratch(Index floats);

/// Floats that threads share for the length of a kernel.
struct HostFloats {
    explicit HostFloats(Index count);
    HostFloats(const HostFloats&) = delete;
    HostFloats& operator=(const HostFloats&) = delete;
    ~HostFloats();
    float* const data;
};

void parallelRanges(Index count, const void* work, void (*call)(const void*, Index, Index));

/// Calls `work(begin, end)` on ranges that cover [0, count). TBB stays out of this header so that none of it is
/// compiled for a particular instruction set.
template <class Work> void parallelRanges(Index count, const Work& work) {
    parallelRanges(count, &work,
                   [](const void* erased, Index begin, Index end) { (*static_cast<const Work*>(erased))(begin, end); });
}

template <class Work> void parallelFor(Index count, const Work& work) {
    parallelRanges(count, [&](Index begin, Index end) {
        for (Index index = begin; index < end; ++index) work(index);
    });
}

} // namespace boldscope
