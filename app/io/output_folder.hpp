#pragma once

#include "app/io/text.hpp"

#include <functional>
#include <map>
#include <mutex>

namespace boldscope {

/// The name of the file that describes an analysis, and vouches for the files beside it.
inline constexpr const char* manifestName = "analysis.json";

/// The CRC-32 of each file in a folder, by its name.
using Checksums = std::map<std::string, std::uint32_t>;

/// What a folder held before.
struct EarlierResults {
    std::vector<std::string> names;
    Checksums checksums;
    bool ofOtherInputs = false;
};

/// Collects one analysis's files out of sight, and puts them in a folder all at once or not at all.
class OutputFolder {
public:
    /// Makes the folder, and waits for any other process that writes to it. Throws an InputError if it cannot write.
    explicit OutputFolder(Path folder);
    OutputFolder(const OutputFolder&) = delete;
    OutputFolder& operator=(const OutputFolder&) = delete;
    ~OutputFolder();

    /// Returns the folder.
    const Path& path() const { return folder_; }
    /// Returns where the manifest of an analysis is kept that was killed while it revealed its files.
    Path interruptedManifest() const { return folder_ / ".interrupted.json"; }
    /// Adds a file, from any thread. One whose name ends in .gz is compressed.
    void add(const std::string& name, std::string bytes);
    /// Does the same for a file too large to build in memory, whose parts `piece` gives in turn.
    void add(const std::string& name, std::size_t pieces, const std::function<std::string(std::size_t)>& piece);
    /// Returns the files so far.
    const Checksums& files() const { return files_; }
    /// Reveals the new files and then any manifest, in place of the earlier ones. If those are of other inputs, or
    /// one has no successor or was edited, they all move to a new folder under `earlier`, which is returned. Throws an
    /// InputError sooner than overwrite any other file, or replace one of `inputs`.
    Path commit(std::string_view manifest = {}, const EarlierResults& earlier = {},
                const std::vector<Path>& inputs = {});

private:
    Path stagedPath(const std::string& name) const;
    Path setAside(const std::vector<std::string>& names) const;
    bool wouldLoseWork(const EarlierResults& earlier) const;

    Path folder_;
    Path staging_;
    bool created_ = false;
    int lock_ = -1;
    std::mutex mutex_;
    Checksums files_;
};

} // namespace boldscope
