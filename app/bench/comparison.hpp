#pragma once

#include "app/bench/measure.hpp"
#include "app/report/tables.hpp"
#include "app/workflows/loading.hpp"

namespace boldscope {

/// One piece of work on one back end.
struct Measurement {
    std::string name;
    std::size_t contender = 0;
    Spread time;
    Index bytes = 0;
    /// On the GPU: the measured time to move one call's bytes over the bus.
    std::optional<double> transferUs;
    /// The largest difference from the first contender's result, as a share of that result's largest value.
    std::optional<double> difference;
};

struct Contender {
    std::string kind;
    std::string description;
    double bytesPerUs = 0; ///< measured read bandwidth
};

/// Everything in here was measured by this process.
struct Comparison {
    std::vector<Contender> contenders; ///< plainest first
    std::vector<Measurement> rows;
    std::vector<Launch> launches;
    std::string whyNoGpu;

    const Measurement* find(const std::string& name, std::size_t contender) const;
    /// Each once, in order.
    std::vector<std::string> names() const;
    /// Against the fastest CPU for the GPU, and against the first contender for a CPU.
    std::optional<double> speedUp(const Measurement& row, bool withTransfer) const;
    TextTable table() const;
    std::string json() const;
};

/// Runs an analysis, less the reading of its inputs, on one CPU thread, on all, and on the GPU; without a GPU, on each
/// instruction set.
Comparison compareBackends(const Settings& settings, const Monitor& monitor = {});
/// Times the named cases, or all of them. Under `Processor::Auto` it times both back ends.
Comparison runBenchCases(const std::vector<std::string>& names, const ComputeOptions& options,
                         const Monitor& monitor = {});

/// Times of one kernel against the size of its input.
struct Sweep {
    struct Line {
        std::string name;
        std::vector<double> microseconds;
    };
    std::string kernel;
    std::vector<double> values;
    std::vector<Line> lines;

    /// In words, where the GPU overtakes the CPU.
    std::string verdict() const;
};

std::vector<Sweep> sweepSizes(const Monitor& monitor = {});
TextTable sweepTable(const std::vector<Sweep>& sweeps);
std::string sweepJson(const std::vector<Sweep>& sweeps);

} // namespace boldscope
