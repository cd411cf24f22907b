#include "app/io/installed_data.hpp"

#include "compute/core/error.hpp"

namespace boldscope {
namespace {

Path existing(Path path, const char* package) {
    if (!std::filesystem::exists(path)) refuse("{} is missing; install the package {}", path.string(), package);
    return path;
}

} // namespace

Path installedFile(const std::string& name) {
    static const Path prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
    return existing(prefix / "share" / "boldscope" / name, "boldscope-data");
}

Path mricronFile(const std::string& name) { return existing(Path(BOLDSCOPE_MRICRON_FOLDER) / name, "mricron-data"); }

} // namespace boldscope
