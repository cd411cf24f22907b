#pragma once

#include "app/engine/sources.hpp"

#include <map>
#include <span>

namespace boldscope {

/// An input file that is open for reading. All inputs are read through this class.
///
/// It takes the checksum of the very bytes that it hands out, and records it when it is closed. So the record describes
/// what went into a result, whatever happens to the file afterwards.
class SourceFile {
public:
    /// Throws an InputError if the file cannot be read. That is recorded too, so that mending it is noticed.
    SourceFile(Sources& sources, const Path& path);
    SourceFile(const SourceFile&) = delete;
    SourceFile& operator=(const SourceFile&) = delete;
    ~SourceFile();

    /// Returns the size of the file in bytes.
    std::int64_t size() const { return record_.stamp.bytes; }
    /// Fills `out` from an offset, and returns how many bytes it got, which is fewer only at the end of the file.
    /// Threads may call it side by side, for stretches that do not overlap. Only what has been read without a gap from
    /// the start of the file enters the record.
    std::size_t readAt(std::int64_t offset, std::span<std::uint8_t> out);
    /// Reads all that is left and throws it away, so that the record covers the whole file.
    void finish();

private:
    struct Stretch {
        std::int64_t bytes;
        std::uint32_t checksum;
    };

    Sources& sources_;
    FileRecord record_;
    int descriptor_ = -1;
    std::mutex mutex_;
    std::map<std::int64_t, Stretch> ahead_; ///< These wait, by their offsets, for the gap before them to be read.
};

/// Returns the CRC-32 of the first bytes of a file, or nothing if it does not have that many that can be read.
std::optional<std::uint32_t> checksumOf(const Path& path, std::int64_t bytes);

/// Reads a file that is installed with the program once for the whole process, and again only if it changes.
template <class T> class InstalledFile {
public:
    /// Returns what `read` makes of it, and counts it among `sources` as if it had just been read.
    Shared<T> get(Sources& sources, const std::function<T(Sources&)>& read);

private:
    std::mutex mutex_;
    Shared<T> value_;
    Shared<Sources> sources_;
};

/// Runs work whose parallel loops keep the calling thread from taking up other tasks meanwhile. A thread that holds a
/// lock needs this, since another task may want the same lock.
void runIsolated(const std::function<void()>& work);

template <class T> Shared<T> InstalledFile<T>::get(Sources& sources, const std::function<T(Sources&)>& read) {
    const std::scoped_lock lock(mutex_);
    if (!value_ || sources_->firstChange()) {
        const auto fresh = std::make_shared<Sources>();
        runIsolated([&] { value_ = std::make_shared<const T>(read(*fresh)); });
        sources_ = fresh;
    }
    sources.include(sources_);
    return value_;
}

} // namespace boldscope
