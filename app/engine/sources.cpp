#include "app/engine/sources.hpp"

#include "app/engine/source_file.hpp"

#include <algorithm>
#include <chrono>
#include <sys/stat.h>
#include <tuple>

namespace boldscope {
namespace {

constexpr std::int64_t nsPerSecond = 1'000'000'000;
/// Linux stamps files from a clock that ticks at least every 10 ms. FAT and some file servers keep whole seconds, or
/// two.
constexpr std::int64_t fineTickNs = 30'000'000;
constexpr std::int64_t coarseTickNs = 3 * nsPerSecond;

std::vector<FileStamp> stampsOf(const std::vector<Path>& paths) {
    std::vector<FileStamp> stamps(paths.size());
    std::ranges::transform(paths, stamps.begin(), FileStamp::of);
    return stamps;
}

bool provesUnchanged(const FileStamp& earlier, const FileStamp& now) { return earlier.settled && earlier.matches(now); }

bool isUnchanged(FileRecord& record) {
    const FileStamp now = FileStamp::of(record.path);
    if (provesUnchanged(record.stamp, now)) return true;
    if (now.bytes != record.stamp.bytes) return false;
    // Of a file that could not be read there is only the stamp, which also shows new permissions.
    const bool same = record.bytesRead == 0 ? record.stamp.matches(now)
                                            : checksumOf(record.path, record.bytesRead) == record.checksum;
    if (same) record.stamp = now;
    return same;
}

} // namespace

Path absoluteOf(const Path& path) { return std::filesystem::absolute(path).lexically_normal(); }

FileStamp FileStamp::of(const Path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return {.settled = true};
    const auto nanoseconds = [](const timespec& time) { return time.tv_sec * nsPerSecond + time.tv_nsec; };
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    const std::int64_t tickNs = status.st_ctim.tv_nsec == 0 ? coarseTickNs : fineTickNs;
    return {.bytes = status.st_size,
            .modifiedNs = nanoseconds(status.st_mtim),
            .changedNs = nanoseconds(status.st_ctim),
            .inode = status.st_ino,
            .settled = std::abs(now.count() - nanoseconds(status.st_ctim)) > tickNs};
}

bool FileStamp::matches(const FileStamp& other) const {
    return std::tie(bytes, modifiedNs, changedNs, inode) ==
           std::tie(other.bytes, other.modifiedNs, other.changedNs, other.inode);
}

void Sources::add(FileRecord record) {
    const std::scoped_lock lock(mutex_);
    // A reader often opens a file twice in a row, first for its header.
    if (!files_.empty() && files_.back().path == record.path && provesUnchanged(files_.back().stamp, record.stamp)) {
        if (record.bytesRead > files_.back().bytesRead) files_.back() = std::move(record);
        return;
    }
    files_.push_back(std::move(record));
}

std::vector<Path> Sources::search(FileSearch search) {
    auto stamps = stampsOf(search.folders);
    search.found = search.find();
    const std::scoped_lock lock(mutex_);
    searches_.push_back({std::move(search), std::move(stamps)});
    return searches_.back().search.found;
}

void Sources::include(Shared<Sources> other) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::count(included_, other) == 0) included_.push_back(std::move(other));
}

std::optional<Path> Sources::firstChange() const {
    const std::scoped_lock lock(mutex_);
    for (FileRecord& record : files_) {
        if (!isUnchanged(record)) return record.path;
    }
    for (auto& [search, stamps] : searches_) {
        auto now = stampsOf(search.folders);
        if (!stamps.empty() && std::ranges::equal(stamps, now, provesUnchanged)) continue;
        const auto found = search.find();
        const auto [earlier, later] = std::ranges::mismatch(search.found, found);
        if (later != found.end()) return *later;
        if (earlier != search.found.end()) return *earlier;
        stamps = std::move(now);
    }
    for (const auto& other : included_) {
        if (auto change = other->firstChange()) return change;
    }
    return std::nullopt;
}

std::vector<FileRecord> Sources::files() const {
    const std::scoped_lock lock(mutex_);
    std::vector<FileRecord> all = files_;
    for (const auto& other : included_) std::ranges::move(other->files(), std::back_inserter(all));
    std::ranges::sort(all, [](const FileRecord& a, const FileRecord& b) {
        return std::tie(a.path, b.bytesRead) < std::tie(b.path, a.bytesRead);
    });
    const auto samePath = [](const FileRecord& a, const FileRecord& b) { return a.path == b.path; };
    all.erase(std::unique(all.begin(), all.end(), samePath), all.end());
    return all;
}

std::vector<FileSearch> Sources::searches() const {
    const std::scoped_lock lock(mutex_);
    std::vector<FileSearch> all;
    for (const StampedSearch& stamped : searches_) all.push_back(stamped.search);
    for (const auto& other : included_) std::ranges::move(other->searches(), std::back_inserter(all));
    return all;
}

} // namespace boldscope
