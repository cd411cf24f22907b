#include "app/io/atomic_file.hpp"

#include <cstring>
#include <fmt/core.h>
#include <fstream>
#include <random>

namespace boldscope {

void writePieces(const Path& path, const Path& shownAs, std::size_t pieces,
                 const std::function<void(std::size_t, std::ostream&)>& write) {
    std::ofstream file(path, std::ios::binary);
    for (std::size_t i = 0; i < pieces && file; ++i) write(i, file);
    file.close();
    if (!file)
        throw std::runtime_error(fmt::format("{}: cannot be written: {}", shownAs.string(), std::strerror(errno)));
}

void writeFileAtomically(const Path& path, std::string_view bytes) {
    // Not the process's number, which tasks on two nodes of a cluster can share.
    const Path partial = path.parent_path() / fmt::format(".{:08x}.part", std::random_device()());
    try {
        writePieces(partial, path, 1, [&](std::size_t, std::ostream& file) { file << bytes; });
        std::filesystem::rename(partial, path);
    } catch (const std::exception&) {
        std::error_code ignored;
        std::filesystem::remove(partial, ignored);
        throw;
    }
}

} // namespace boldscope
