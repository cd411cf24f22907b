#include "compute/core/backend.hpp"
#include "compute/core/device_error.hpp"
#include "compute/core/parallel.hpp"
#include "compute/cuda/device.cuh"

#include <cstring>
#include <mutex>
#include <utility>

namespace boldscope {
namespace cuda {
namespace {

void copy(const Transfer& transfer, cudaStream_t stream) {
    if (transfer.rows == 0 || transfer.width == 0) return;
    if (transfer.rows == 1 || (transfer.toPitch == transfer.fromPitch && transfer.toPitch - transfer.width <= 512)) {
        // One stretch, padding and all, moves several times as fast as row by row.
        check(cudaMemcpyAsync(transfer.to, transfer.from, (transfer.rows - 1) * transfer.toPitch + transfer.width,
                              cudaMemcpyDefault, stream));
        return;
    }
    check(cudaMemcpy2DAsync(transfer.to, transfer.toPitch, transfer.from, transfer.fromPitch, transfer.width,
                            transfer.rows, cudaMemcpyDefault, stream));
}

/// The driver takes ordinary memory at 11 GB/s, on one thread. All threads can fill a pinned buffer several times as
/// fast, while the bus empties another.
void uploadInPieces(char* to, const char* from, Index bytes, cudaStream_t stream) {
    constexpr Index pieceBytes = 16 << 20;
    static std::mutex inUse;
    const std::scoped_lock lock(inUse);
    static char* pinned = nullptr;
    if (pinned == nullptr) check(cudaMallocHost(&pinned, 2 * pieceBytes));
    for (Index done = 0; done < bytes; done += pieceBytes) {
        char* piece = pinned + done % (2 * pieceBytes);
        const Index count = std::min(pieceBytes, bytes - done);
        constexpr Index share = 512 << 10;
        parallelFor(divideUp(count, share), [&](Index i) {
            std::memcpy(piece + i * share, from + done + i * share, std::min(share, count - i * share));
        });
        check(cudaStreamSynchronize(stream));
        check(cudaMemcpyAsync(to + done, piece, count, cudaMemcpyHostToDevice, stream));
    }
    check(cudaStreamSynchronize(stream));
}

class DeviceMemory final : public Memory {
public:
    DeviceMemory(std::shared_ptr<Device> device, Index bytes) : Memory(bytes, false), device_(std::move(device)) {
        check(cudaMallocAsync(&data_, bytes, device_->stream()));
    }
    ~DeviceMemory() override { cudaFreeAsync(data_, device_->stream()); }
    void* data() const override { return data_; }
    void read(const Transfer& transfer) const override {
        copy(transfer, cudaStreamPerThread);
        check(cudaStreamSynchronize(cudaStreamPerThread));
    }

private:
    std::shared_ptr<Device> device_;
    void* data_ = nullptr;
};

class EventStamp final : public Stamp {
public:
    explicit EventStamp(cudaStream_t stream) {
        check(cudaEventCreate(&event_));
        check(cudaEventRecord(event_, stream));
    }
    ~EventStamp() override { cudaEventDestroy(event_); }
    double microsecondsSince(const Stamp& earlier) const override {
        float milliseconds = 0;
        check(cudaEventSynchronize(event_));
        check(cudaEventElapsedTime(&milliseconds, static_cast<const EventStamp&>(earlier).event_, event_));
        return 1e3 * milliseconds;
    }

private:
    cudaEvent_t event_ = nullptr;
};

class CudaBackend final : public Backend {
public:
    std::string kind() const override { return "cuda"; }
    std::string description() const override { return device_->properties().name; }
    Index batchOf(Index itemBytes) const override {
        return std::max<Index>(1, device_->properties().totalGlobalMem / 64 / itemBytes);
    }
    std::unique_ptr<Stamp> stamp() override { return std::make_unique<EventStamp>(device_->stream()); }
    void finish() override { check(cudaStreamSynchronize(device_->stream())); }
    std::vector<Launch> launches() const override { return device_->launches(); }

protected:
    std::shared_ptr<Memory> reserve(Index bytes, bool zeroed) override {
        auto memory = device_->reserve(bytes);
        if (zeroed) check(cudaMemsetAsync(memory->data(), 0, bytes, device_->stream()));
        return memory;
    }
    void copy(const Transfer& transfer) override { cuda::copy(transfer, device_->stream()); }
    void copyIn(const Transfer& transfer) override {
        constexpr Index worthPinning = 128 << 20;
        const Index bytes = (transfer.rows - 1) * transfer.toPitch + transfer.width;
        if (bytes < worthPinning || transfer.toPitch != transfer.fromPitch) return copy(transfer);
        uploadInPieces(static_cast<char*>(transfer.to), static_cast<const char*>(transfer.from), bytes,
                       device_->stream());
    }
    void execute(Kernel kernel) override { cuda::execute(*device_, kernel); }

private:
    std::shared_ptr<Device> device_ = std::make_shared<Device>();
};

Shape shapeOf(dim3 size) { return {static_cast<int>(size.x), static_cast<int>(size.y), static_cast<int>(size.z)}; }

} // namespace

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();
    if (status == cudaErrorMemoryAllocation) throw DeviceMemoryError("the GPU is out of memory");
    if (status == cudaErrorInsufficientDriver)
        throw DeviceError("no NVIDIA driver was found that runs this version of CUDA");
    throw DeviceError(std::string("CUDA: ") + cudaGetErrorString(status));
}

Device::Device() {
    check(cudaGetDeviceProperties(&properties_, 0));
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    // Freed memory stays in the pool, so that a refit allocates in microseconds.
    cudaMemPool_t pool = nullptr;
    std::uint64_t keep = UINT64_MAX;
    check(cudaDeviceGetDefaultMemPool(&pool, 0));
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
    check(cudaMallocAsync(&counters_, counterCount * sizeof(unsigned), stream_));
    check(cudaMemsetAsync(counters_, 0, counterCount * sizeof(unsigned), stream_));
}

Device::~Device() {
    cudaFreeAsync(counters_, stream_);
    if (workspace_ != nullptr) cudaFreeAsync(workspace_, stream_);
    cudaStreamDestroy(stream_);
}

std::shared_ptr<Memory> Device::reserve(Index bytes) {
    return std::make_shared<DeviceMemory>(shared_from_this(), bytes);
}

Out Device::workspace(Index rows, Index columns) {
    if (const Index bytes = Buffer<float>::bytesFor(rows, columns); bytes > workspaceBytes_) {
        workspaceBytes_ = 0;
        if (workspace_ != nullptr) check(cudaFreeAsync(std::exchange(workspace_, nullptr), stream_));
        check(cudaMallocAsync(&workspace_, bytes, stream_));
        workspaceBytes_ = bytes;
    }
    return {workspace_, rows, columns, strideFor(columns)};
}

void Device::prepare(const void* kernel, const Grid& grid) {
    constexpr Index sharedWithoutAsking = 48 << 10;
    if (grid.sharedBytes > sharedWithoutAsking) {
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   static_cast<int>(grid.sharedBytes)));
    }
    launched_[{current_, kernel}] = grid;
}

std::vector<Launch> Device::launches() const {
    std::vector<Launch> all;
    for (const auto& [key, grid] : launched_) {
        cudaFuncAttributes attributes{};
        check(cudaFuncGetAttributes(&attributes, key.second));
        const Shape block = shapeOf(grid.threads);
        int blocks = 0;
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, key.second, static_cast<int>(block.voxels()),
                                                            grid.sharedBytes));
        all.push_back({key.first, shapeOf(grid.blocks), block, attributes.numRegs,
                       static_cast<Index>(attributes.sharedSizeBytes) + grid.sharedBytes,
                       static_cast<Index>(attributes.localSizeBytes),
                       static_cast<double>(blocks * block.voxels()) / properties_.maxThreadsPerMultiProcessor});
    }
    return all;
}

} // namespace cuda

std::shared_ptr<Backend> makeCudaBackend() { return std::make_shared<cuda::CudaBackend>(); }

} // namespace boldscope
