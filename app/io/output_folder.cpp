#include "app/io/output_folder.hpp"

#include "app/engine/source_file.hpp"
#include "app/io/atomic_file.hpp"
#include "app/io/gzip.hpp"
#include "app/io/neighbours.hpp"
#include "compute/core/error.hpp"

#include <algorithm>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <ostream>
#include <ranges>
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
        if (!fs::exists(folder_ / manifestName, error))
            fs::rename(stagedPath(manifestName), interruptedManifest(), error);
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

void OutputFolder::add(const std::string& name, std::string bytes) {
    add(name, 1, [&](std::size_t) { return std::move(bytes); });
}

void OutputFolder::add(const std::string& name, std::size_t pieces,
                       const std::function<std::string(std::size_t)>& piece) {
    std::uint32_t checksum = 0;
    writePieces(stagedPath(name), folder_ / name, pieces, [&](std::size_t i, std::ostream& file) {
        const std::string bytes = name.ends_with(".gz") ? gzipped(piece(i)) : piece(i);
        checksum = crc32_gzip_refl(checksum, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
        file << bytes;
    });
    const std::scoped_lock lock(mutex_);
    files_[name] = checksum;
}

Path OutputFolder::setAside(const std::vector<std::string>& names) const {
    int number = 1;
    while (!fs::create_directories(folder_ / "earlier" / std::to_string(number))) ++number;
    Path kept = folder_ / "earlier" / std::to_string(number);
    // The ending keeps them out of a recursive search for maps.
    for (const std::string& name : names) {
        if (fs::exists(folder_ / name)) fs::rename(folder_ / name, kept / (name + ".old"));
    }
    // The manifest goes last, so that after a kill it still says whose the remaining files are.
    if (fs::exists(folder_ / manifestName)) fs::rename(folder_ / manifestName, kept / manifestName += ".old");
    return kept;
}

bool OutputFolder::wouldLoseWork(const EarlierResults& earlier) const {
    return std::ranges::any_of(earlier.names, [&](const std::string& name) {
        const std::int64_t bytes = FileStamp::of(folder_ / name).bytes;
        return bytes >= 0 && (earlier.ofOtherInputs || !files_.contains(name) || !earlier.checksums.contains(name) ||
                              checksumOf(folder_ / name, bytes) != earlier.checksums.at(name));
    });
}

Path OutputFolder::commit(std::string_view manifest, const EarlierResults& earlier, const std::vector<Path>& inputs) {
    for (const std::string& name : std::views::keys(files_)) {
        if (isListed(folder_ / name) && !std::ranges::contains(earlier.names, name)) {
            refuse("{} is not from an earlier analysis in that folder, and would be overwritten; choose another with "
                   "--out",
                   (folder_ / name).string());
        }
    }
    std::error_code absent;
    for (const std::string& name : earlier.names) {
        if (std::ranges::any_of(inputs,
                                [&](const Path& input) { return fs::equivalent(input, folder_ / name, absent); }))
            refuse("{} is an input, and would be replaced; choose another folder with --out",
                   (folder_ / name).string());
    }
    if (!manifest.empty()) writeFileAtomically(stagedPath(manifestName), manifest);
    // Only renames are left. While they run, the folder has no manifest to vouch for its files.
    Path kept = wouldLoseWork(earlier) ? setAside(earlier.names) : "";
    fs::remove(folder_ / manifestName);
    for (const std::string& name : std::views::keys(files_)) fs::rename(stagedPath(name), folder_ / name);
    if (!manifest.empty()) fs::rename(stagedPath(manifestName), folder_ / manifestName);
    fs::remove(interruptedManifest());
    return kept;
}

} // namespace boldscope
