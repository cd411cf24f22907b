#pragma once

#include "app/engine/step.hpp"
#include "app/io/json.hpp"
#include "app/steps/parameter.hpp"
#include "app/study/runs.hpp"

#include <variant>

namespace boldscope {

/// A first level's folder has a file of this name, with the message, while its latest attempt has failed.
inline constexpr const char* failureName = "failed.txt";

/// What the folder of an effect map says about the first level that made it.
class FirstLevelRecord {
public:
    /// Reads any analysis.json beside a map. Throws an InputError if it is no JSON.
    FirstLevelRecord(Sources& sources, Path map);

    /// Says whether that file is one of `analyze`, and lists the map among its results.
    bool vouchesForMap() const { return vouches_; }
    /// Returns why the map is out of date, or an empty string if nothing says that it is.
    std::string fault() const;
    /// Throws an InputError if another map was made with other settings, so that its values mean something else.
    void requireLike(const FirstLevelRecord& other) const;

private:
    Path map_;
    Json manifest_;
    bool hasFailed_ = false;
    bool vouches_ = false;
};

/// Throws an InputError for a group's maps that Boldscope made and that are stale, failed or unlike each other. Other
/// programs' maps have no record, and pass.
struct VetFirstLevels {
    static constexpr const char* label = "design";
    bool trusts = false;

    /// The two halves of `paired` maps may be unlike, since that may be what is tested.
    std::monostate operator()(StepContext& context, const Inputs& inputs, bool paired) const;
    static ParameterTable table();
    bool operator==(const VetFirstLevels&) const = default;
};

} // namespace boldscope
