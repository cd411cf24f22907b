#include "app/io/json.hpp"

#include "app/io/text.hpp"
#include "compute/core/error.hpp"

namespace boldscope {

Json parseJson(const std::string& text) {
    constexpr int deepest = 32;
    try {
        return Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
            if (depth > deepest) refuse("is nested more than {} levels deep", int{deepest});
            return true;
        });
    } catch (const Json::exception& error) {
        refuse("is not valid JSON: {}", error.what());
    }
}

Json readJsonObject(Sources& sources, const Path& file) {
    return withSubject(file, [&] {
        Json json = parseJson(readText(sources, file));
        if (!json.is_object()) refuse("is no JSON object");
        return json;
    });
}

} // namespace boldscope
