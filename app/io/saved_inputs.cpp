#include "app/io/saved_inputs.hpp"

#include "app/engine/source_file.hpp"
#include "compute/core/error.hpp"

namespace boldscope {

bool SavedInput::hasChanged(std::optional<std::int64_t> savedNs) const {
    constexpr std::int64_t largeBytes = 1 << 20;
    const FileStamp now = FileStamp::of(path);
    if (bytes < 0 || now.bytes < 0) return false;
    if (now.bytes != bytes) return true;
    return !(bytes > largeBytes && now.changedNs < savedNs) && checksumOf(path, bytes) != checksum;
}

std::vector<SavedInput> savedInputsIn(const Json& manifest, const Path& folder) {
    std::vector<SavedInput> inputs;
    for (const Json& file : manifest.value("files", Json::array())) {
        // If the folder moved along with its data, the relative path leads to it; if it moved alone, the absolute one.
        const std::string original = file.at("path");
        const Path beside = absoluteOf(folder / file.at("relative").get<std::string>());
        std::error_code absent;
        inputs.push_back(
            {.original = original, .path = std::filesystem::exists(beside, absent) ? beside : Path(original)});
        if (!file.contains("crc32")) continue;
        if (!file.at("bytes").is_number_unsigned() || !file.at("crc32").is_number_unsigned())
            refuse("has a damaged size or checksum for {}", original);
        inputs.back().bytes = file.at("bytes");
        inputs.back().checksum = file.at("crc32");
    }
    return inputs;
}

} // namespace boldscope
