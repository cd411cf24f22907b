#include "app/engine/backends.hpp"

#include "compute/core/error.hpp"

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

ChosenBackend chooseBackend(const BackendRequest& request) {
    const std::string whyNot = request.wantsGpu() ? whyNoGpu() : "";
    if (request.processor == Processor::Cuda && !whyNot.empty())
        throw InputError("--backend cuda: " + whyNot, "backend");
    const auto backend =
        request.wantsGpu() && whyNot.empty() ? makeCudaBackend() : makeCpuBackend(request.threads.value_or(0));
    std::string reason = request.wantsGpu() ? "the GPU" : "the job ends before CUDA would have started";
    if (!whyNot.empty()) reason = "no GPU: " + whyNot;
    return {backend,
            {backendFactName, backend->description(), request.processor == Processor::Auto ? reason : "--backend"}};
}

} // namespace boldscope
