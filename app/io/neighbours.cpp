#include "app/io/neighbours.hpp"

namespace boldscope {

std::optional<Path> findBeside(Sources& sources, const Path& file, const std::string& name) {
    const auto find = [path = file.parent_path() / name] {
        std::error_code unreadable;
        return std::filesystem::exists(path, unreadable) ? std::vector{path} : std::vector<Path>();
    };
    const auto found = sources.search({.kind = neighbourSearch, .from = file, .text = name, .find = find});
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

} // namespace boldscope
