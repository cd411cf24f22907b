#pragma once

#include "app/io/text.hpp"

#include <functional>
#include <mutex>

namespace boldscope {

/// The name of the file that describes an analysis, and vouches for the files beside it.
inline constexpr const char* manifestName = "analysis.json";

/// Collects one analysis's files out of sight, and puts them in a folder all at once or not at all.
class OutputFolder {
public:
    /// Makes the folder, and waits for any other process that writes to it. Throws an InputError if it cannot write.
    explicit OutputFolder(Path folder);
    OutputFolder(const OutputFolder&) = delete;
    OutputFolder& operator=(const OutputFolder&) = delete;
    ~OutputFolder();

    const Path& path() const { return folder_; }
    /// Adds a file, from any thread. One whose name ends in .gz is compressed.
    void add(const std::string& name, std::string_view bytes);
    /// Does the same for a file too large to build in memory, whose parts `piece` gives in turn.
    void add(const std::string& name, std::size_t pieces, const std::function<std::string(std::size_t)>& piece);
    /// Returns the names of the files so far, in order.
    std::vector<std::string> names() const;
    /// Reveals the new files, the manifest last, in place of `replaced`, those of the earlier analysis. If one of these
    /// has no successor, or was edited, they all move to a new folder under `earlier`, which is returned. Throws an
    /// InputError sooner than overwrite any other file, or replace one of `inputs`.
    Path commit(const std::vector<std::string>& replaced, const std::vector<Path>& inputs);

private:
    Path stagedPath(const std::string& name) const;
    Path setAside(const std::vector<std::string>& names) const;

    Path folder_;
    Path staging_;
    bool created_ = false;
    int lock_ = -1;
    std::mutex mutex_;
    std::vector<std::string> names_;
};

} // namespace boldscope
