#pragma once

#include "app/engine/shared.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

namespace boldscope {

using Path = std::filesystem::path;

/// What the file system says of a file or folder at one moment. Comparing two is the cheap way to tell a change.
struct FileStamp {
    std::int64_t bytes = -1; ///< It is −1 if there is no such file.
    std::int64_t modifiedNs = 0;
    std::int64_t changedNs = 0; ///< Unlike the time of modification, programs cannot set this one back.
    std::uint64_t inode = 0;
    /// A file system's clock moves in ticks, so a second write within the tick of the first leaves the stamp as it is.
    /// A stamp is settled if it was taken well after the last write, when that can no longer happen.
    bool settled = false;

    /// Takes the stamp of a path as it is now, following links.
    static FileStamp of(const Path& path);
    /// Says whether both show the same size, times and inode.
    bool matches(const FileStamp& other) const;
};

/// What was read of one file.
struct FileRecord {
    Path path; ///< It is absolute.
    FileStamp stamp;
    std::int64_t bytesRead = 0; ///< They count from the start. A reader of headers stops early.
    std::uint32_t checksum = 0; ///< This is the CRC-32 of those bytes, as gzip computes it.

    /// Says whether the checksum is that of the whole file.
    bool isWhole() const { return bytesRead == stamp.bytes; }
};

/// A search for files that nobody named, such as a run's sidecar. Finding none matters as much as finding one.
struct FileSearch {
    std::string kind; ///< Together with `from` and `text`, it lets a saved analysis repeat the search.
    Path from;        ///< This is the file or folder on whose behalf the search is made.
    std::string text;
    std::function<std::vector<Path>()> find;
    /// These are the folders that `find` lists, if it lists any. While they stay as they are, it is not called again.
    std::vector<Path> folders;
    std::vector<Path> found;
};

/// The record of all that some work has learnt from the file system. Any thread may use it.
class Sources {
public:
    /// Records a file. SourceFile calls this, and so does nothing else.
    void add(FileRecord record);
    /// Makes a search, records it, and returns what it found.
    std::vector<Path> search(FileSearch search);
    /// Counts the sources of other work among these.
    void include(Shared<Sources> other);

    /// Returns a file that has changed, appeared or gone since it was recorded, or nothing if all is as it was.
    /// A file that was only touched or saved again has not changed.
    std::optional<Path> firstChange() const;
    /// Returns one record for each file, the one that covers most of it, in the order of their paths.
    std::vector<FileRecord> files() const;
    /// Returns the searches.
    std::vector<FileSearch> searches() const;

private:
    struct StampedSearch {
        FileSearch search;
        std::vector<FileStamp> stamps;
    };

    mutable std::mutex mutex_;
    // A check renews the stamps of what it finds unchanged, so that the next check is cheap.
    mutable std::vector<FileRecord> files_;
    mutable std::vector<StampedSearch> searches_;
    std::vector<Shared<Sources>> included_;
};

/// Returns the absolute path without any "." or "..". Links are not resolved, since their names carry meaning.
Path absoluteOf(const Path& path);

} // namespace boldscope
