#include "app/analysis/backends.hpp"

#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

namespace boldscope {

const std::shared_future<void>& cudaStarted() {
    static const std::shared_future<void> started = std::async(std::launch::async, [] { makeCudaBackend(); });
    return started;
}

std::string whyNoGpu() {
    try {
        cudaStarted().get();
        return {};
    } catch (const DeviceError& error) {
        return error.what();
    }
}

// The costs are rough, per value and thread. They only choose a back end, and are never shown.
bool isWorthStartingCuda(const Loaded& loaded, const Settings& settings) {
    if (settings.savedFromGpu) return true;
    constexpr double cudaStartSeconds = 0.25;
    double values = 0;
    for (const Run& run : loaded.runs) values += static_cast<double>(run.scans * run.header.geometry.shape.voxels());
    const bool realigns =
        settings.job <= Job::Transients && settings.realign != "off" && !loaded.runs[0].alreadyRealigned();
    double seconds = values * (realigns ? 30e-9 : 5e-9);
    if (const Threshold threshold = thresholdOf(settings); threshold.usesPermutations()) {
        const auto voxels = static_cast<double>(loaded.runs[0].header.geometry.shape.voxels());
        seconds +=
            settings.permutations * (values * 5e-12 + voxels * (threshold.method == Method::PermTfce ? 20e-9 : 0.2e-9));
    }
    if (!settings.anat.empty() || settings.space != "native") seconds += 1;
    // CUDA starts while the files are read, and takes a moment to end, too. Threads help less than in proportion.
    const int threads = std::min(settings.threads.value_or(availableThreads()), availableThreads());
    return seconds / std::pow(threads, 0.7) >= std::max(cudaStartSeconds - values * 5e-9, 0.0) + 0.1;
}

ChosenBackend chooseBackend(const Settings& settings, bool wantsGpu) {
    const std::string whyNot = wantsGpu ? whyNoGpu() : "";
    if (settings.backend == "cuda" && !whyNot.empty()) throw InputError("--backend cuda: " + whyNot, "backend");
    const auto backend = wantsGpu && whyNot.empty() ? makeCudaBackend() : makeCpuBackend(settings.threads.value_or(0));
    std::string source = wantsGpu ? "the GPU" : "the job ends before CUDA would have started";
    if (!whyNot.empty()) source = "no GPU: " + whyNot;
    return {backend, {"Back end", backend->description(), settings.backend == "auto" ? source : "--backend"}};
}

} // namespace boldscope
