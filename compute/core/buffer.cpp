#include "compute/core/buffer.hpp"

#include <cstring>
#include <fmt/core.h>
#include <fstream>
#include <limits>
#include <new>
#include <sys/mman.h>

namespace boldscope {
namespace {

constexpr Index hugePageBytes = 2 << 20;
constexpr Index worthCheckingBytes = 256 << 20;
constexpr std::align_val_t cacheLinePair{128};

Index availableBytes() {
    std::ifstream table("/proc/meminfo");
    std::string name;
    for (Index kilobytes = 0; table >> name >> kilobytes; table.ignore(16, '\n')) {
        if (name == "MemAvailable:") return kilobytes * 1024;
    }
    return std::numeric_limits<Index>::max();
}

[[noreturn]] void reportShortage(Index bytes) {
    throw std::runtime_error(fmt::format("not enough memory: {:.1f} GB more is needed, and {:.1f} GB is free",
                                         static_cast<double>(bytes) / 1e9, static_cast<double>(availableBytes()) / 1e9));
}

class HostMemory final : public Memory {
public:
    explicit HostMemory(Index bytes) : bytes_(bytes) {
        if (bytes < hugePageBytes) {
            data_ = std::memset(::operator new(bytes, cacheLinePair), 0, bytes);
            return;
        }
        if (bytes > worthCheckingBytes && bytes > availableBytes()) reportShortage(bytes);
        data_ = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (data_ == MAP_FAILED) reportShortage(bytes);
        // Faulting a run in by 4 KB pages takes longer than fitting it.
        madvise(data_, bytes, MADV_HUGEPAGE);
    }
    ~HostMemory() override {
        if (bytes_ < hugePageBytes) ::operator delete(data_, cacheLinePair);
        else munmap(data_, bytes_);
    }
    void* data() const override { return data_; }
    void read(const Transfer& transfer) const override { copyOnHost(transfer); }

private:
    Index bytes_;
    void* data_ = nullptr;
};

} // namespace

std::shared_ptr<Memory> hostMemory(Index bytes) { return std::make_shared<HostMemory>(bytes); }

void copyOnHost(const Transfer& transfer) {
    for (Index row = 0; row < transfer.rows && transfer.width > 0; ++row) {
        std::memcpy(static_cast<char*>(transfer.to) + row * transfer.toPitch,
                    static_cast<const char*>(transfer.from) + row * transfer.fromPitch, transfer.width);
    }
}

} // namespace boldscope
