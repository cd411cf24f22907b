#include "app/analysis/stage_cache.hpp"

namespace boldscope {

std::vector<std::string> keyOf(Stage stage, const Settings& settings) {
    std::vector<std::string> key;
    const auto add = [&](const std::string& value, bool isFile) {
        key.push_back(value);
        std::error_code absent;
        if (isFile) key.push_back(std::to_string(std::filesystem::file_size(value, absent)));
        if (isFile)
            key.push_back(std::to_string(std::filesystem::last_write_time(value, absent).time_since_epoch().count()));
    };
    for (const Parameter& parameter : parameters()) {
        if (parameter.stage != stage || parameter.section == Section::Compute) continue;
        key.push_back(parameter.name);
        for (const std::string& value : parameter.read(settings)) add(value, parameter.unit.ends_with("FILE"));
    }
    for (std::size_t i = 0; stage == Stage::Load && i < settings.inputs.size(); ++i) add(settings.inputs[i], true);
    return key;
}

} // namespace boldscope
