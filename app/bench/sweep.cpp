#include "app/bench/cases.hpp"
#include "app/bench/comparison.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace boldscope {
namespace {

constexpr int sweepSteps = 8;
constexpr Index sweepScans = 96;

/// From 3,072 values to 50 million, by factors of four.
Index valuesAt(int step) { return Index{3072} << (2 * step); }

template <class T, class MakeJob>
Sweep sweepOf(const std::string& kernel, const std::vector<std::shared_ptr<Backend>>& backends, Index rows,
              const MakeJob& makeJob, const char* label, const Monitor& monitor) {
    Sweep sweep{kernel};
    for (int step = 0; step < sweepSteps; ++step) sweep.values.push_back(static_cast<double>(valuesAt(step)));
    double done = 0;
    for (const auto& backend : backends) {
        const Timer timer(*backend);
        const auto job = makeJob(*backend);
        Sweep::Line resident{backend->onHost() ? backend->description() : "GPU"};
        Sweep::Line moved{"GPU with transfers"};
        for (int step = 0; step < sweepSteps; ++step) {
            if (monitor.progress) monitor.progress(label, ++done / static_cast<double>(sweepSteps * backends.size()));
            const auto host = hostBuffer<T>(rows, valuesAt(step) / rows);
            for (Index row = 0; row < rows; ++row) std::ranges::fill(rowOf<T>(host, row), static_cast<T>(row % 7 + 1));
            const auto there = backend->upload(host);
            resident.microseconds.push_back(timer.time([&] { job(there); }).medianUs);
            if (!backend->onHost())
                moved.microseconds.push_back(
                    timer.time([&] { backend->download(job(backend->upload(host))); }).medianUs);
        }
        sweep.lines.push_back(resident);
        if (!backend->onHost()) sweep.lines.push_back(moved);
    }
    return sweep;
}

} // namespace

std::vector<Sweep> sweepSizes(const Monitor& monitor) {
    std::vector backends{makeCpuBackend(1), makeCpuBackend()};
    if (whyNoGpu().empty()) backends.push_back(makeCudaBackend());
    for (const auto& backend : backends) backend->begin({monitor.stop});
    return {sweepOf<float>(
                "least squares", backends, sweepScans,
                [](Backend& backend) { return leastSquaresJob(backend, sweepScans); }, "fit", monitor),
            sweepOf<double>("signed permutation", backends, 1, signedPermutationJob, "permute", monitor)};
}

std::string Sweep::verdict() const {
    if (lines.size() < 4) return kernel + ": there is no GPU to compare with.";
    const auto overtakes = [&](const Line& gpu) {
        std::size_t from = values.size();
        while (from > 0 &&
               gpu.microseconds[from - 1] < std::min(lines[0].microseconds[from - 1], lines[1].microseconds[from - 1]))
            --from;
        return from == values.size() ? "the CPU still wins at the largest size"
                                     : fmt::format("the GPU wins from {:.0f} values", values[from]);
    };
    return fmt::format("{}: {}; with transfers, {}.", kernel, overtakes(lines[2]), overtakes(lines[3]));
}

std::string sweepJson(const std::vector<Sweep>& sweeps) {
    auto list = nlohmann::ordered_json::array();
    for (const Sweep& sweep : sweeps) {
        for (const Sweep::Line& line : sweep.lines) {
            list.push_back({{"kernel", sweep.kernel},
                            {"device", line.name},
                            {"values", sweep.values},
                            {"median_us", line.microseconds}});
        }
    }
    return list.dump(2) + "\n";
}

TextTable sweepTable(const std::vector<Sweep>& sweeps) {
    TextTable table{{"kernel", "device", "values", "median_us"}};
    for (const Sweep& sweep : sweeps) {
        for (const Sweep::Line& line : sweep.lines) {
            for (std::size_t i = 0; i < sweep.values.size(); ++i) {
                table.push_back({sweep.kernel, line.name, fmt::format("{:.0f}", sweep.values[i]),
                                 fmt::format("{:.1f}", line.microseconds[i])});
            }
        }
    }
    return table;
}

} // namespace boldscope
