#pragma once

#include "compute/core/view.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

namespace boldscope {

/// `rows` stretches of `width` bytes, to be copied between two pitches.
struct Transfer {
    void* to;
    Index toPitch;
    const void* from;
    Index fromPitch;
    Index width;
    Index rows;
};

/// One allocation, on the host or on a device.
class Memory {
public:
    Memory(Index bytes, bool onHost) : bytes_(bytes), onHost_(onHost) {}
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    virtual ~Memory() = default;

    virtual void* data() const = 0;
    /// Copies finished results to the host. Any thread may call it, also while the back end works.
    virtual void read(const Transfer& transfer) const = 0;
    Index bytes() const { return bytes_; }
    bool onHost() const { return onHost_; }

private:
    Index bytes_;
    bool onHost_;
};

/// Returns how much more memory the process may take, by the machine's free memory and the limits of its cgroups.
Index availableBytes();
/// Throws a HostMemoryError if that much is not available. Linux would grant it, and kill the process later.
void requireMemory(Index bytes);
/// Zeroed.
std::shared_ptr<Memory> hostMemory(Index bytes);
void copyOnHost(const Transfer& transfer);

/// Long rows get an odd number of cache-line pairs, or all scans of a voxel would compete for one cache set.
constexpr Index strideFor(Index columns) {
    const Index groups = std::max<Index>(1, divideUp(columns, rowPadding));
    return rowPadding * (groups > 16 ? groups | 1 : groups);
}

/// A view that shares ownership of its memory.
template <class T> class Buffer : public View<T> {
public:
    Buffer() = default;
    Buffer(std::shared_ptr<Memory> memory, Index rowCount, Index columnCount)
        : View<T>{static_cast<T*>(memory->data()), rowCount, columnCount, strideFor(columnCount)},
          memory_(std::move(memory)) {}

    static constexpr Index bytesFor(Index rowCount, Index columnCount) {
        return std::max<Index>(rowCount, 1) * strideFor(columnCount) * itemBytes;
    }
    Index pitch() const { return this->stride * itemBytes; }
    /// Returns the allocation that this buffer lies in, which other buffers may share.
    const std::shared_ptr<Memory>& memory() const { return memory_; }
    /// Says whether the allocation has a further row both before and after this buffer's.
    bool hasSpareRows() const {
        const Index before = (this->data - static_cast<T*>(memory_->data())) * itemBytes;
        return before >= pitch() && before + (this->rows + 1) * pitch() <= memory_->bytes();
    }

    Buffer part(Index firstRow, Index rowCount) const {
        Buffer result = *this;
        static_cast<View<T>&>(result) = this->slice(firstRow, rowCount);
        return result;
    }
    Buffer narrowed(Index columnCount) const {
        Buffer result = *this;
        result.columns = columnCount;
        return result;
    }

    std::vector<T> readRow(Index index) const {
        std::vector<T> values(this->columns);
        const Index width = this->columns * itemBytes;
        memory_->read({values.data(), width, this->row(index), pitch(), width, 1});
        return values;
    }
    std::vector<T> readColumn(Index index) const {
        std::vector<T> values(this->rows);
        memory_->read({values.data(), itemBytes, this->data + index, pitch(), itemBytes, this->rows});
        return values;
    }

private:
    static constexpr Index itemBytes = sizeof(T);
    std::shared_ptr<Memory> memory_;
};

template <class T = float> Buffer<T> hostBuffer(Index rows, Index columns) {
    return {hostMemory(Buffer<T>::bytesFor(rows, columns)), rows, columns};
}

template <class T> Buffer<T> hostRow(const std::vector<T>& values) {
    auto buffer = hostBuffer<T>(1, std::ssize(values));
    std::ranges::copy(values, buffer.data);
    return buffer;
}

template <class T> std::span<T> rowOf(const View<T>& onHost, Index row = 0) {
    return {onHost.row(row), static_cast<std::size_t>(onHost.columns)};
}

} // namespace boldscope
