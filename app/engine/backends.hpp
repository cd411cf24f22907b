#pragma once

#include "app/engine/fact.hpp"
#include "compute/core/backend.hpp"

#include <future>
#include <optional>

namespace boldscope {

/// Starts CUDA in the background on first use, once for the whole process. `get()` throws a DeviceError that says why
/// there is no GPU.
const std::shared_future<void>& cudaStarted();
/// Returns why there is no usable GPU, or an empty string if there is one. It waits for CUDA to start.
std::string whyNoGpu();

/// The back end that the user asks for.
enum class Processor { Auto, Cuda, Cpu };

/// All that decides which back end is used.
struct BackendRequest {
    Processor processor = Processor::Auto;
    std::optional<int> threads;
    bool gpuPays = true; ///< If not, the work would end before CUDA has started, and `Auto` takes the CPU.

    /// Says whether the GPU is to be used if there is one.
    bool wantsGpu() const { return processor == Processor::Cuda || (processor == Processor::Auto && gpuPays); }
    bool operator==(const BackendRequest&) const = default;
};

/// A back end, with the reason why it was taken.
struct ChosenBackend {
    std::shared_ptr<Backend> backend;
    Fact fact;
};

/// The name of that fact.
inline constexpr const char* backendFactName = "Back end";

/// Makes the back end. Throws an InputError if the user insists on CUDA and there is no GPU.
ChosenBackend chooseBackend(const BackendRequest& request);

} // namespace boldscope
