#include "compute/core/backend.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <tbb/task_arena.h>

namespace boldscope {

namespace baseline {
void execute(Kernel kernel);
}
namespace avx2 {
void execute(Kernel kernel);
}
namespace avx512 {
void execute(Kernel kernel);
}

namespace {

struct InstructionSet {
    std::string name;
    void (*execute)(Kernel);
};

std::vector<InstructionSet> supportedSets() {
    std::vector<InstructionSet> sets{{"baseline", baseline::execute}};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) sets.push_back({"AVX2", avx2::execute});
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd")) {
        sets.push_back({"AVX-512", avx512::execute});
    }
#endif
    return sets;
}

class ClockStamp final : public Stamp {
public:
    double microsecondsSince(const Stamp& earlier) const override {
        return watch_.startedAfter(static_cast<const ClockStamp&>(earlier).watch_);
    }

private:
    Stopwatch watch_;
};

class CpuBackend final : public Backend {
public:
    CpuBackend(int threads, InstructionSet set) : threads_(threads), arena_(threads), set_(std::move(set)) {}

    std::string kind() const override { return "cpu"; }
    std::string description() const override {
        return fmt::format("CPU, {}, {} thread{}", set_.name, threads_, threads_ == 1 ? "" : "s");
    }
    Index batchOf(Index itemBytes) const override { return threads_ * std::max<Index>(1, (6 << 20) / itemBytes); }
    std::unique_ptr<Stamp> stamp() override { return std::make_unique<ClockStamp>(); }

protected:
    std::shared_ptr<Memory> reserve(Index bytes, bool /*zeroed*/) override { return hostMemory(bytes); }
    void copy(const Transfer& transfer) override { copyOnHost(transfer); }
    void execute(Kernel kernel) override {
        arena_.execute([&] { set_.execute(kernel); });
    }

private:
    int threads_;
    tbb::task_arena arena_;
    InstructionSet set_;
};

} // namespace

std::vector<std::string> instructionSets() {
    std::vector<std::string> names;
    for (const auto& set : supportedSets()) names.push_back(set.name);
    return names;
}

std::shared_ptr<Backend> makeCpuBackend(int threads, const std::string& instructionSet) {
    const auto sets = supportedSets();
    const auto chosen =
        instructionSet.empty() ? sets.end() - 1 : std::ranges::find(sets, instructionSet, &InstructionSet::name);
    if (chosen == sets.end()) refuse("this processor does not run {}", instructionSet);
    return std::make_shared<CpuBackend>(threads > 0 ? std::min(threads, availableThreads()) : availableThreads(),
                                        *chosen);
}

} // namespace boldscope
