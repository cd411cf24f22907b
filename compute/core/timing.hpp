#pragma once

#include "compute/core/view.hpp"

#include <chrono>
#include <string>
#include <vector>

namespace boldscope {

class Stopwatch {
public:
    double microseconds() const { return microsecondsSince(Clock::now(), start_); }
    double startedAfter(const Stopwatch& earlier) const { return microsecondsSince(start_, earlier.start_); }

private:
    using Clock = std::chrono::steady_clock;
    static double microsecondsSince(Clock::time_point later, Clock::time_point earlier) {
        return std::chrono::duration<double, std::micro>(later - earlier).count();
    }
    Clock::time_point start_ = Clock::now();
};

/// What a stretch of time was spent on. `Step` spans all the work of one step, and `Cached` marks one that had none.
enum class Activity { Kernel, Transfer, File, Step, Cached };

struct Timing {
    std::string step;
    std::string name;
    Activity activity = Activity::Kernel;
    double startUs = 0;
    double durationUs = 0;
    Index bytes = 0; ///< the least that the work must read and write
    int calls = 1;
};

/// How a CUDA kernel was launched and what it occupies, as the runtime reports them.
struct Launch {
    std::string kernel;
    Shape grid;
    Shape block;
    int registers = 0;
    Index sharedBytes = 0;
    Index localBytes = 0;
    double occupancy = 0;
};

/// Sums the calls of each kernel within each step, in order of first appearance.
std::vector<Timing> totalsOf(const std::vector<Timing>& timings);
const char* nameOf(Activity activity);

} // namespace boldscope
