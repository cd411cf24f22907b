#include "app/io/neighbours.hpp"

namespace boldscope {

bool isListed(const Path& path) {
    std::error_code unreadable;
    return std::filesystem::exists(std::filesystem::symlink_status(path, unreadable));
}

std::optional<Path> findBeside(Sources& sources, const Path& file, const std::string& name) {
    const auto find = [path = file.parent_path() / name] {
        return isListed(path) ? std::vector{path} : std::vector<Path>();
    };
    const auto found = sources.search({.kind = neighbourSearch, .from = file, .text = name, .find = find});
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

} // namespace boldscope
