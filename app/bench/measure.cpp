#include "app/bench/measure.hpp"

#include "compute/core/linear_algebra.hpp"
#include "compute/core/parallel.hpp"

#include <random>

namespace boldscope {

Spread Spread::of(const std::vector<double>& microseconds) {
    return {quantile(microseconds, 0.5), std::ranges::min(microseconds), std::ranges::max(microseconds),
            static_cast<int>(microseconds.size())};
}

// Larger than any cache, and wide enough to keep a whole GPU reading.
Timer::Timer(Backend& backend)
    : backend_(backend), ballast_(backend.zeros(backend.onHost() ? 64 : 128, backend.onHost() ? 1 << 20 : 1 << 21)),
      sink_(backend.zeros(1, 1)) {
    // Untouched pages would all be the one page of zeros.
    for (Index row = 0; backend.onHost() && row < ballast_.rows; ++row)
        std::ranges::fill(rowOf<float>(ballast_, row), -1.F);
}

void Timer::flushCaches() const { backend_.run(StreamRead{ballast_, sink_}); }

Spread Timer::timeKeeping(const std::function<std::any()>& work) const {
    work();
    std::vector<double> times;
    for (double total = 0; times.size() < 3 || (times.size() < 15 && total < 1.5e6); total += times.back()) {
        flushCaches();
        const auto start = backend_.stamp();
        const std::any result = work();
        times.push_back(backend_.stamp()->microsecondsSince(*start));
    }
    return Spread::of(times);
}

double Timer::readBandwidth() const {
    return static_cast<double>(ballast_.bytes()) / time([&] { flushCaches(); }).medianUs;
}

Buffer<float> noiseBuffer(Index rows, Index columns, float mean) {
    auto buffer = hostBuffer(rows, columns);
    parallelFor(rows, [&](Index row) {
        std::mt19937_64 random(row + 1);
        // The sum of eight bytes is near enough to normal for timing, and takes one draw.
        for (float& value : rowOf<float>(buffer, row)) {
            const auto bytes = std::bit_cast<std::array<std::uint8_t, 8>>(random());
            value = mean + (static_cast<float>(std::accumulate(bytes.begin(), bytes.end(), 0)) - 1020) / 209;
        }
    });
    return buffer;
}

} // namespace boldscope
