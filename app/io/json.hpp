#pragma once

#include "app/engine/sources.hpp"

#include <nlohmann/json.hpp>

namespace boldscope {

using Json = nlohmann::ordered_json;

/// Parses a user's JSON. Throws an InputError if it is not valid, or is nested so deeply that copying it could overflow
/// the stack.
Json parseJson(const std::string& text);
/// Does the same for a file, which must hold an object.
Json readJsonObject(Sources& sources, const Path& file);

} // namespace boldscope
