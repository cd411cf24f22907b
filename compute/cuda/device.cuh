#pragma once

#include "compute/core/buffer.hpp"
#include "compute/core/timing.hpp"
#include "compute/kernels/kernel.hpp"

#include <cuda_runtime.h>
#include <map>

namespace boldscope::cuda {

constexpr int warp = 32;
constexpr unsigned wholeWarp = 0xFFFFFFFF;

/// Throws a DeviceError unless the call succeeded.
void check(cudaError_t status);

struct Grid {
    dim3 blocks;
    dim3 threads;
    Index sharedBytes = 0;
};

inline unsigned blocksFor(Index items, Index perBlock) {
    return static_cast<unsigned>(std::max<Index>(1, divideUp(items, perBlock)));
}

/// The GPU's one queue of work, its memory, and a record of what was launched.
class Device : public std::enable_shared_from_this<Device> {
public:
    Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    ~Device();

    cudaStream_t stream() const { return stream_; }
    const cudaDeviceProp& properties() const { return properties_; }
    std::shared_ptr<Memory> reserve(Index bytes);
    template <class T = float> Buffer<T> temporary(Index rows, Index columns) {
        return {reserve(Buffer<T>::bytesFor(rows, columns)), rows, columns};
    }
    /// Like `temporary`, but kept for the next kernel: freeing memory would take a short one a microsecond longer.
    Out workspace(Index rows, Index columns);
    /// Counters for reductions that end in their last block. They are zero, and a kernel leaves them so.
    unsigned* counters() const { return counters_; }
    static constexpr Index counterCount = 32768;

    void startKernel(const char* name) { current_ = name; }
    template <class... Parameters, class... Arguments>
    void launch(void (*kernel)(Parameters...), Grid grid, Arguments... arguments) {
        prepare(reinterpret_cast<const void*>(kernel), grid);
        kernel<<<grid.blocks, grid.threads, grid.sharedBytes, stream_>>>(arguments...);
        check(cudaGetLastError());
    }
    std::vector<Launch> launches() const;

private:
    void prepare(const void* kernel, const Grid& grid);

    cudaDeviceProp properties_{};
    cudaStream_t stream_ = nullptr;
    unsigned* counters_ = nullptr;
    float* workspace_ = nullptr;
    Index workspaceBytes_ = 0;
    const char* current_ = "";
    std::map<std::pair<const char*, const void*>, Grid> launched_;
};

__device__ inline Index globalThread() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class T> __device__ T warpSum(T value) {
    for (int distance = warp / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(wholeWarp, value, distance);
    return value;
}

/// Raises a non-negative maximum to the warp's. Such floats order as their bits do, and no order changes the result.
__device__ inline void raiseTo(float* maximum, float value) {
    for (int distance = warp / 2; distance > 0; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(wholeWarp, value, distance));
    if (threadIdx.x % warp == 0) atomicMax(reinterpret_cast<int*>(maximum), __float_as_int(value));
}

void run(Device& device, const FitOls& k);
void run(Device& device, const VoxelMoments& k);
void run(Device& device, const ScanMoments& k);
void run(Device& device, const BoxcarBank& k);
void run(Device& device, const BestBoxcar& k);
void run(Device& device, const StreamRead& k);
void run(Device& device, const Smooth& k);
void run(Device& device, const Resample& k);
void run(Device& device, const Shrink& k);
void run(Device& device, const GatherWindows& k);
void run(Device& device, const NeighbourProducts& k);
void run(Device& device, const AMatrix& k);
void run(Device& device, const ClassicAMatrix& k);
void run(Device& device, const SignedPermutation& k);
void run(Device& device, const TileShuffles& k);
void run(Device& device, const ShuffledFit& k);
void run(Device& device, const LargestCluster& k);
void run(Device& device, const LargestTfce& k);
void execute(Device& device, Kernel kernel);

} // namespace boldscope::cuda
