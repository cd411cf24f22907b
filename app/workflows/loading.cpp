#include "app/workflows/loading.hpp"

#include "app/steps/normalise.hpp"
#include "app/steps/permute.hpp"
#include "compute/core/parallel.hpp"

namespace boldscope {
namespace {

/// Says whether a single analysis should wait for CUDA to start, which it should not if the CPU would finish in about
/// that time. The costs are rough, for one value on one thread. They only choose a back end, and are never shown.
bool isWorthStartingCuda(const Inputs& inputs, const Settings& settings, bool realigns) {
    constexpr double cudaStartSeconds = 0.25;
    constexpr double cudaEndSeconds = 0.1;
    constexpr double readSeconds = 5e-9;
    constexpr double fitSeconds = 5e-9;
    constexpr double realignSeconds = 30e-9;
    constexpr double shuffleSeconds = 5e-12;
    constexpr double clusterSeconds = 0.2e-9;
    constexpr double tfceSeconds = 20e-9;
    constexpr double wholeRegistrationSeconds = 8;
    constexpr double gainFromThreads = 0.7; // The speed grows as this power of their number.

    double values = 0;
    for (const Run& run : inputs.runs) values += static_cast<double>(run.scans() * run.grid().shape.voxels());
    double seconds = values * (realigns ? realignSeconds : fitSeconds);
    if (const Threshold threshold{settings.of<ThresholdOptions>().criterion.method}; threshold.usesPermutations()) {
        const auto voxels = static_cast<double>(inputs.runs[0].grid().shape.voxels());
        const double perVoxel = threshold.method == Method::PermTfce ? tfceSeconds : clusterSeconds;
        seconds += settings.of<PermutationOptions>().permutations * (values * shuffleSeconds + voxels * perVoxel);
    }
    if (!settings.of<ReadT1>().file.empty() || settings.of<OutputSpace>().space != MapSpace::Native)
        seconds += wholeRegistrationSeconds;
    const int threads =
        std::min(settings.of<ComputeOptions>().threads.value_or(availableThreads()), availableThreads());
    // CUDA starts while the files are read.
    return seconds / std::pow(threads, gainFromThreads) >=
           std::max(cudaStartSeconds - values * readSeconds, 0.0) + cudaEndSeconds;
}

} // namespace

ParameterTable ComputeOptions::table() {
    using enum Processor;
    return {{.name = "backend",
             .label = "Back end",
             .field = choiceOf(&ComputeOptions::processor, {{"auto", Auto}, {"cuda", Cuda}, {"cpu", Cpu}}),
             .section = Section::Compute,
             .help = "auto takes the GPU, unless there is none or the job would end before CUDA has started."},
            {.name = "threads",
             .label = "Threads",
             .field = fieldOf(&ComputeOptions::threads),
             .section = Section::Compute,
             .unit = "N",
             .help = "Unset: all the cores that the process may use.",
             .range = {1, 4096}}};
}

Node<Inputs> openInputs(Executor& executor, const Settings& settings, decltype(OpenInputs::find) find) {
    return executor.make(OpenInputs{.find = find, .paths = settings.inputs, .options = settings.of<HeaderOptions>()});
}

LoadedInputs readInputs(Executor& executor, const Settings& settings, const Node<Inputs>& inputs, bool realigns) {
    const auto& [processor, threads] = settings.of<ComputeOptions>();
    // An executor that keeps its values will refit many times, so there the GPU's start always pays.
    const bool gpuPays =
        executor.keepsValues() || settings.savedFromGpu || isWorthStartingCuda(*inputs, settings, realigns);
    const BackendRequest backend{.processor = processor, .threads = threads, .gpuPays = gpuPays};
    if (backend.wantsGpu()) cudaStarted();
    // The installed atlas is read meanwhile. If that fails, it fails again in the step that needs it, which says so.
    std::future<void> atlas;
    if (!executor.keepsValues() && inputs->runs[0].grid().space.isMni() && settings.of<ReadAtlas>().file.empty()) {
        atlas = std::async(std::launch::async, [] {
            Sources recordedLater;
            Atlas::installed(recordedLater);
        });
    }
    return {.inputs = inputs, .scans = executor.make(ReadScans{}, inputs), .backend = backend};
}

} // namespace boldscope
