#include "compute/core/buffer.hpp"

#include "compute/core/device_error.hpp"

#include <cstring>
#include <fmt/core.h>
#include <fstream>
#include <new>
#include <optional>
#include <sys/mman.h>

namespace boldscope {
namespace {

constexpr Index hugePageBytes = 2 << 20;
constexpr Index worthCheckingBytes = 64 << 20;
constexpr std::align_val_t cacheLinePair{128};

/// The number after `key` in one of the kernel's tables.
std::optional<Index> entryOf(const std::string& file, const std::string& key) {
    std::ifstream table(file);
    for (std::string word; !key.empty() && table >> word && word != key;) {
    }
    Index value = 0;
    return table >> value ? std::optional(value) : std::nullopt;
}

[[noreturn]] void reportShortage(Index bytes) {
    throw HostMemoryError(fmt::format("not enough memory: {:.1f} GB more is needed, and {:.1f} GB is free",
                                      static_cast<double>(bytes) / 1e9, static_cast<double>(availableBytes()) / 1e9));
}

class HostMemory final : public Memory {
public:
    explicit HostMemory(Index bytes) : Memory(bytes, true) {
        if (bytes < hugePageBytes) {
            data_ = std::memset(::operator new(bytes, cacheLinePair), 0, bytes);
            return;
        }
        requireMemory(bytes);
        data_ = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (data_ == MAP_FAILED) reportShortage(bytes);
        // Faulting a run in by 4 KB pages takes longer than fitting it.
        madvise(data_, bytes, MADV_HUGEPAGE);
    }
    ~HostMemory() override {
        if (bytes() < hugePageBytes) ::operator delete(data_, cacheLinePair);
        else munmap(data_, bytes());
    }
    void* data() const override { return data_; }
    void read(const Transfer& transfer) const override { copyOnHost(transfer); }

private:
    void* data_ = nullptr;
};

} // namespace

Index availableBytes() {
    Index available = entryOf("/proc/meminfo", "MemAvailable:").value_or(Index{1} << 40) * 1024;
    // Slurm and containers set their limit on some ancestor of the process's cgroup.
    std::string group;
    std::getline(std::ifstream("/proc/self/cgroup"), group);
    for (group = group.starts_with("0::") ? group.substr(3) + "/" : ""; !group.empty(); group.pop_back()) {
        const std::string folder = "/sys/fs/cgroup" + group;
        if (const auto limit = group.ends_with('/') ? entryOf(folder + "memory.max", "") : std::nullopt) {
            available = std::min(available, *limit - entryOf(folder + "memory.stat", "anon").value_or(0));
        }
    }
    return available;
}

void requireMemory(Index bytes) {
    if (bytes > worthCheckingBytes && bytes > availableBytes()) reportShortage(bytes);
}

std::shared_ptr<Memory> hostMemory(Index bytes) { return std::make_shared<HostMemory>(bytes); }

void copyOnHost(const Transfer& transfer) {
    for (Index row = 0; row < transfer.rows && transfer.width > 0; ++row) {
        std::memcpy(static_cast<char*>(transfer.to) + row * transfer.toPitch,
                    static_cast<const char*>(transfer.from) + row * transfer.fromPitch, transfer.width);
    }
}

} // namespace boldscope
