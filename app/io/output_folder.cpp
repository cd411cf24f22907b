#include "app/io/output_folder.hpp"

#include "app/io/atomic_file.hpp"
#include "app/io/gzip.hpp"
#include "compute/core/error.hpp"

#include <algorithm>
#include <fcntl.h>
#include <ostream>
#include <sys/file.h>
#include <unistd.h>

namespace boldscope {
namespace fs = std::filesystem;

OutputFolder::OutputFolder(Path folder) : folder_(std::move(folder)), staging_(folder_ / ".unfinished") {
    std::error_code error;
    created_ = fs::create_directories(folder_, error);
    if (!error) {
        // Another process that writes here waits its turn, so whatever is staged now was left by one that died.
        lock_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        flock(lock_, LOCK_EX);
        fs::remove_all(staging_, error);
        fs::create_directory(staging_, error);
    }
    if (!error) return;
    close(lock_);
    refuse("{}: cannot be written to: {}; choose another folder with --out", folder_.string(), error.message());
}

OutputFolder::~OutputFolder() {
    std::error_code ignored;
    fs::remove_all(staging_, ignored);
    if (created_) fs::remove(folder_, ignored); // succeeds only if nothing was committed
    close(lock_);
}

Path OutputFolder::stagedPath(const std::string& name) const { return staging_ / (name + ".part"); }

void OutputFolder::add(const std::string& name, std::string_view bytes) {
    add(name, 1, [&](std::size_t) { return std::string(bytes); });
}

void OutputFolder::add(const std::string& name, std::size_t pieces,
                       const std::function<std::string(std::size_t)>& piece) {
    writePieces(stagedPath(name), folder_ / name, pieces, [&](std::size_t i, std::ostream& file) {
        file << (name.ends_with(".gz") ? gzipped(piece(i)) : piece(i));
    });
    const std::scoped_lock lock(mutex_);
    names_.insert(std::ranges::lower_bound(names_, name), name);
}

std::vector<std::string> OutputFolder::names() const { return names_; }

Path OutputFolder::setAside(const std::vector<std::string>& names) const {
    int number = 1;
    while (!fs::create_directories(folder_ / "earlier" / std::to_string(number))) ++number;
    Path kept = folder_ / "earlier" / std::to_string(number);
    // The ending keeps them out of a recursive search for maps.
    fs::rename(folder_ / manifestName, kept / manifestName += ".old");
    for (const std::string& name : names) {
        if (fs::exists(folder_ / name)) fs::rename(folder_ / name, kept / (name + ".old"));
    }
    return kept;
}

Path OutputFolder::commit(const std::vector<std::string>& replaced, const std::vector<Path>& inputs) {
    for (const std::string& name : names_) {
        if (fs::exists(fs::symlink_status(folder_ / name)) && std::ranges::count(replaced, name) == 0) {
            refuse("{} is not from an earlier analysis in that folder, and would be overwritten; choose another with "
                   "--out",
                   (folder_ / name).string());
        }
    }
    std::error_code absent;
    for (const std::string& name : replaced) {
        if (name != manifestName && std::ranges::any_of(inputs, [&](const Path& input) {
                return fs::equivalent(input, folder_ / name, absent);
            })) {
            refuse("{} is an input, and would be replaced; choose another folder with --out",
                   (folder_ / name).string());
        }
    }
    const bool wouldLoseWork = std::ranges::any_of(replaced, [&](const std::string& name) {
        return fs::exists(folder_ / name) &&
               (!std::ranges::binary_search(names_, name) ||
                fs::last_write_time(folder_ / name) > fs::last_write_time(folder_ / manifestName));
    });
    // Only renames are left. While they run, the folder has no manifest to vouch for its files.
    Path kept = wouldLoseWork ? setAside(replaced) : "";
    fs::remove(folder_ / manifestName);
    std::stable_partition(names_.begin(), names_.end(), [](const std::string& name) { return name != manifestName; });
    for (const std::string& name : names_) fs::rename(stagedPath(name), folder_ / name);
    return kept;
}

} // namespace boldscope
