#pragma once

#include "app/engine/source_file.hpp"

#include <string_view>

struct inflate_state;

namespace boldscope {

/// Hands out a file's bytes in order, and inflates them on the way if it is gzipped. So a run is never in memory twice.
/// Every method throws an InputError if the file ends too soon or is damaged.
class ByteStream {
public:
    ByteStream(Sources& sources, const Path& path);
    ~ByteStream();

    /// Fills `out` with the next bytes.
    void read(std::span<std::uint8_t> out) { reserve(out)(); }
    /// Sets the next bytes aside for `out`, which is full once the returned function has been called. Threads may call
    /// those side by side. Only inflating, which must go in order, is done at once.
    std::function<void()> reserve(std::span<std::uint8_t> out);
    /// Passes over the next bytes.
    void skip(std::uint64_t bytes);
    /// Reads on to the end, where gzip's own checksum is tested.
    void finish();
    /// Returns the most bytes that a file of this size can hold.
    std::uint64_t capacity() const;

private:
    std::size_t inflate(std::span<std::uint8_t> out);

    SourceFile file_;
    std::int64_t position_ = 0;
    bool firstByteWaits_ = false;
    std::vector<std::uint8_t> input_;
    std::unique_ptr<inflate_state> state_;
};

/// Compresses bytes in parallel, as one gzip member for every 16 MB.
std::string gzipped(std::string_view bytes);

} // namespace boldscope
