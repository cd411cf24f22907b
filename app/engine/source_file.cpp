#include "app/engine/source_file.hpp"

#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <cstring>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <tbb/task_arena.h>
#include <unistd.h>
#include <zlib.h>

namespace boldscope {
namespace {

/// A piece of this size is still in the cache when its checksum is taken.
constexpr std::int64_t cachedPieceBytes = 256 << 10;

/// Reads a stretch of a file for its checksum alone.
void readThrough(SourceFile& file, std::int64_t first, std::int64_t end) {
    runIsolated([&] {
        parallelRanges(divideUp(end - first, cachedPieceBytes), [&](Index firstPiece, Index endPiece) {
            std::vector<std::uint8_t> piece(std::min(cachedPieceBytes, end - first));
            for (Index index = firstPiece; index < endPiece; ++index) {
                const std::int64_t offset = first + index * cachedPieceBytes;
                file.readAt(offset, std::span(piece).first(std::min(cachedPieceBytes, end - offset)));
            }
        });
    });
}

} // namespace

void runIsolated(const std::function<void()>& work) { tbb::this_task_arena::isolate(work); }

SourceFile::SourceFile(Sources& sources, const Path& path)
    : sources_(sources),
      record_{.path = path.empty() ? path : std::filesystem::absolute(path), .stamp = FileStamp::of(path)} {
    // Opening a pipe would wait for ever, so anything but a plain file is refused first.
    std::error_code error;
    static_cast<void>(std::filesystem::file_size(path, error));
    if (!error) descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor_ >= 0) return;
    std::string reason = error ? error.message() : std::strerror(errno);
    if (record_.stamp.bytes < 0 && std::filesystem::is_symlink(path, error))
        reason = "it is a link to a file that is not there; fetch it, as with datalad get";
    sources.add(record_);
    refuse("cannot be read: {}", reason);
}

SourceFile::~SourceFile() {
    close(descriptor_);
    sources_.add(std::move(record_));
}

std::size_t SourceFile::readAt(std::int64_t offset, std::span<std::uint8_t> out) {
    std::int64_t done = 0;
    std::uint32_t checksum = 0;
    while (done < std::ssize(out)) {
        const auto got =
            pread(descriptor_, &out[done], std::min(cachedPieceBytes, std::ssize(out) - done), offset + done);
        if (got < 0) refuse("cannot be read: {}", std::strerror(errno));
        if (got == 0) break;
        checksum = crc32_gzip_refl(checksum, &out[done], got);
        done += got;
    }
    const std::scoped_lock lock(mutex_);
    if (done > 0) ahead_[offset] = {.bytes = done, .checksum = checksum};
    while (const auto next = ahead_.extract(record_.bytesRead)) {
        record_.checksum = crc32_combine(record_.checksum, next.mapped().checksum, next.mapped().bytes);
        record_.bytesRead += next.mapped().bytes;
    }
    return done;
}

void SourceFile::finish() {
    if (record_.bytesRead < size()) readThrough(*this, record_.bytesRead, size());
}

std::optional<std::uint32_t> checksumOf(const Path& path, std::int64_t bytes) {
    Sources sources;
    try {
        SourceFile file(sources, path);
        readThrough(file, 0, std::min(bytes, file.size()));
    } catch (const InputError&) {
        return std::nullopt;
    }
    const FileRecord record = sources.files()[0];
    return record.bytesRead == bytes ? std::optional(record.checksum) : std::nullopt;
}

} // namespace boldscope
