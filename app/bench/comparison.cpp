#include "app/bench/comparison.hpp"

#include "app/bench/cases.hpp"
#include "app/workflows/catalogue.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <nlohmann/json.hpp>

namespace boldscope {
namespace {

using Samples = std::map<std::string, std::vector<double>>;
constexpr int comparisonRepeats = 3;
constexpr const char* wholeAnalysis = "whole analysis";

std::vector<std::shared_ptr<Backend>> lineUp(bool hasGpu) {
    std::vector<std::shared_ptr<Backend>> backends;
    for (const std::string& set : instructionSets()) {
        if (!hasGpu || set == instructionSets().back()) backends.push_back(makeCpuBackend(1, set));
    }
    if (availableThreads() > 1) backends.push_back(makeCpuBackend());
    if (hasGpu) backends.push_back(makeCudaBackend());
    return backends;
}

std::optional<double> differenceOf(const std::vector<double>& reference, const std::vector<double>& other) {
    if (reference.size() != other.size()) return std::nullopt;
    double largest = 1e-300;
    double difference = 0;
    for (std::size_t i = 0; i < reference.size(); ++i) {
        if (std::isnan(reference[i] - other[i])) continue; // no data there
        largest = std::max(largest, std::abs(reference[i]));
        difference = std::max(difference, std::abs(reference[i] - other[i]));
    }
    return difference / largest;
}

/// Each kernel's total in one analysis, with all transfers as one row and the whole as another.
std::vector<Timing> kernelTotals(const Provenance& provenance) {
    std::vector<Timing> timings{{"", wholeAnalysis, Activity::Step, 0, provenance.totalUs}};
    for (Timing timing : provenance.timings) {
        timing.step.clear();
        if (timing.activity == Activity::Transfer) timing.name = "transfers";
        if (timing.activity <= Activity::Transfer) timings.push_back(timing);
    }
    return totalsOf(timings);
}

} // namespace

Comparison compareBackends(const Settings& settings, const Monitor& monitor) {
    Executor executor(Budget{});
    const std::any inputs = workflowOf(settings).readAhead(executor, settings, monitor);
    const Request request{.settings = settings, .onlyMap = "", .transients = WithTransients::WithoutEvents};
    Comparison comparison{.whyNoGpu = whyNoGpu()};
    const auto backends = lineUp(comparison.whyNoGpu.empty());
    std::vector<Samples> samples(backends.size());
    for (std::size_t index = 0; index < backends.size(); ++index) {
        Backend& backend = *backends[index];
        executor.fixBackend(backends[index]);
        const Timer timer(backend);
        comparison.contenders.push_back({backend.kind(), backend.description(), timer.readBandwidth()});
        std::map<std::string, std::vector<double>> times;
        std::vector<Timing> totals;
        // The first round warms up, and gives the samples that are compared.
        for (int round = 0; round <= comparisonRepeats; ++round) {
            const double done =
                (static_cast<double>(index) + round / (comparisonRepeats + 1.0)) / static_cast<double>(backends.size());
            const auto progress = [&](const std::string& step, double) {
                if (monitor.progress) monitor.progress(step, done);
            };
            executor.forgetValues();
            const Monitor watching{
                .stop = monitor.stop, .progress = progress, .samples = round == 0 ? &samples[index] : nullptr};
            totals = kernelTotals(analyse(executor, request, watching)->provenance);
            for (std::size_t i = 0; round > 0 && i < totals.size(); ++i)
                times[totals[i].name].push_back(totals[i].durationUs);
        }
        for (const Timing& total : totals) {
            Measurement& row = comparison.rows.emplace_back(
                Measurement{total.name, index, Spread::of(times[total.name]), total.bytes});
            if (index > 0 && samples[0].contains(total.name))
                row.difference = differenceOf(samples[0][total.name], samples[index][total.name]);
            if (backend.onHost() || total.activity != Activity::Kernel) continue;
            const auto bytes = hostBuffer<char>(1, total.bytes / total.calls);
            std::ranges::fill(rowOf<char>(bytes), 1);
            row.transferUs = timer.time([&] { backend.upload(bytes); }).medianUs;
        }
        if (!backend.onHost()) comparison.launches = backend.launches();
    }
    return comparison;
}

Comparison runBenchCases(const std::vector<std::string>& names, const ComputeOptions& options, const Monitor& monitor) {
    for (const std::string& name : names) {
        if (std::ranges::count(benchCases(), name, &BenchCase::name) == 0)
            refuse("there is no case '{}'; see bench --help", name);
    }
    Comparison comparison{.whyNoGpu = options.processor == Processor::Cpu ? "" : whyNoGpu()};
    std::vector<std::shared_ptr<Backend>> backends;
    if (options.processor != Processor::Cuda) backends.push_back(makeCpuBackend(options.threads.value_or(0)));
    if (options.processor == Processor::Cuda || (options.processor == Processor::Auto && comparison.whyNoGpu.empty()))
        backends.push_back(chooseBackend({.processor = Processor::Cuda}).backend);
    for (const auto& backend : backends) {
        backend->begin({monitor.stop});
        const Timer timer(*backend);
        comparison.contenders.push_back({backend->kind(), backend->description(), timer.readBandwidth()});
        for (const BenchCase& one : benchCases()) {
            if (!names.empty() && std::ranges::count(names, one.name) == 0) continue;
            const Workload work = one.prepare(*backend);
            comparison.rows.push_back({one.name, comparison.contenders.size() - 1, timer.time(work.run), work.bytes});
        }
    }
    return comparison;
}

const Measurement* Comparison::find(const std::string& name, std::size_t contender) const {
    const auto found = std::ranges::find_if(
        rows, [&](const Measurement& row) { return row.name == name && row.contender == contender; });
    return found == rows.end() ? nullptr : &*found;
}

std::vector<std::string> Comparison::names() const {
    std::vector<std::string> all;
    for (const Measurement& row : rows) {
        if (std::ranges::count(all, row.name) == 0) all.push_back(row.name);
    }
    return all;
}

std::optional<double> Comparison::speedUp(const Measurement& row, bool withTransfer) const {
    if (row.contender == 0 || (withTransfer && !row.transferUs)) return std::nullopt;
    std::optional<double> rivalUs;
    for (std::size_t rival = 0; rival < (contenders[row.contender].kind == "cuda" ? row.contender : 1); ++rival) {
        if (const Measurement* other = find(row.name, rival))
            rivalUs = std::min(rivalUs.value_or(other->time.medianUs), other->time.medianUs);
    }
    if (!rivalUs) return std::nullopt;
    return *rivalUs / (row.time.medianUs + (withTransfer ? row.transferUs.value_or(0) : 0));
}

TextTable Comparison::table() const {
    const auto shown = [](std::optional<double> value, int decimals) {
        return value ? fmt::format("{:.{}f}", *value, decimals) : "";
    };
    TextTable table{{"case", "device", "median_us", "least_us", "most_us", "speed_up", "with_transfer", "GB/s",
                     "bandwidth_%", "difference"}};
    for (const std::string& name : names()) {
        for (const Measurement& row : rows) {
            if (row.name != name) continue;
            const Contender& on = contenders[row.contender];
            const double rate = static_cast<double>(row.bytes) / row.time.medianUs;
            table.push_back({name, on.description, shown(row.time.medianUs, 1), shown(row.time.leastUs, 1),
                             shown(row.time.mostUs, 1), shown(speedUp(row, false), 2), shown(speedUp(row, true), 2),
                             rate > 0 ? shown(rate / 1e3, 1) : "", rate > 0 ? shown(100 * rate / on.bytesPerUs, 0) : "",
                             row.difference ? fmt::format("{:.1e}", *row.difference) : ""});
        }
    }
    return table;
}

std::string Comparison::json() const {
    auto list = nlohmann::ordered_json::array();
    for (const Measurement& row : rows) {
        const Contender& on = contenders[row.contender];
        auto& item = list.emplace_back(nlohmann::ordered_json{{"case", row.name},
                                                              {"backend", on.kind},
                                                              {"device", on.description},
                                                              {"median_us", row.time.medianUs},
                                                              {"least_us", row.time.leastUs},
                                                              {"most_us", row.time.mostUs},
                                                              {"repeats", row.time.repeats},
                                                              {"bytes", row.bytes},
                                                              {"bandwidth_gb_s", on.bytesPerUs / 1e3}});
        if (row.transferUs) item["transfer_us"] = *row.transferUs;
        if (row.difference) item["difference"] = *row.difference;
    }
    return list.dump(2) + "\n";
}

} // namespace boldscope
