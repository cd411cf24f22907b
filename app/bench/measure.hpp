#pragma once

#include "compute/core/backend.hpp"

#include <any>

namespace boldscope {

struct Spread {
    double medianUs = 0;
    double leastUs = 0;
    double mostUs = 0;
    int repeats = 0;

    static Spread of(const std::vector<double>& microseconds);
};

/// Times work on one back end by its own clock, after a warm-up and with cold caches.
class Timer {
public:
    explicit Timer(Backend& backend);
    /// Up to 15 repeats; fewer, but at least 3, for work that takes seconds.
    /// What the work returns is freed after the clock has stopped.
    template <class Work> Spread time(const Work& work) const {
        return timeKeeping([&]() -> std::any {
            if constexpr (std::is_void_v<decltype(work())>) return work(), std::any();
            else return work();
        });
    }
    /// How fast this back end reads memory, in bytes per microsecond.
    double readBandwidth() const;

private:
    Spread timeKeeping(const std::function<std::any()>& work) const;
    void flushCaches() const;

    Backend& backend_;
    Buffer<float> ballast_;
    Buffer<float> sink_;
};

/// Seeded noise with unit variance around `mean`, on the host.
Buffer<float> noiseBuffer(Index rows, Index columns, float mean = 0);

} // namespace boldscope
