#pragma once

#include "app/io/text.hpp"

#include <cstdint>
#include <fstream>
#include <memory>
#include <span>

struct inflate_state;

namespace boldscope {

/// A file's bytes, inflated on the way if it is gzipped, so that a run never sits in memory twice.
class ByteStream {
public:
    explicit ByteStream(const Path& path);
    ~ByteStream();

    /// Refuses a file that ends too soon or is damaged.
    void read(std::span<std::uint8_t> out);
    void skip(std::uint64_t bytes);
    /// Reads on to the checksum.
    void finish();
    /// The most that a file of this size can hold.
    std::uint64_t capacity() const;

private:
    std::size_t inflate(std::span<std::uint8_t> out);

    std::ifstream file_;
    std::uint64_t fileBytes_ = 0;
    std::vector<std::uint8_t> input_;
    std::unique_ptr<inflate_state> state_;
};

/// One gzip member per 16 MB, compressed in parallel.
std::string gzipped(std::string_view bytes);
/// The CRC-32 that gzip uses.
std::uint32_t checksumOf(const Path& path);

} // namespace boldscope
