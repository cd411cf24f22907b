#pragma once

#include "app/analysis/load.hpp"

#include <future>

namespace boldscope {

/// Starts CUDA in the background on first use, once for the whole process. `get()` throws a DeviceError that says why
/// there is no GPU.
const std::shared_future<void>& cudaStarted();
/// Why there is no usable GPU; empty if there is one. Waits for CUDA to start.
std::string whyNoGpu();

/// Whether a single analysis should wait for CUDA to start: not if the CPU would finish in about that time.
bool isWorthStartingCuda(const Loaded& loaded, const Settings& settings);

struct ChosenBackend {
    std::shared_ptr<Backend> backend;
    Fact fact;
};

/// The GPU if it is wanted and there is one. Refuses `--backend cuda` where there is none.
ChosenBackend chooseBackend(const Settings& settings, bool wantsGpu);

} // namespace boldscope
