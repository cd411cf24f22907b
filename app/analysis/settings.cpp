#include "app/analysis/settings.hpp"

#include "app/io/text.hpp"
#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {

Threshold thresholdOf(const Settings& settings) {
    const auto fail = [&](const std::string& why) {
        throw InputError(fmt::format("--threshold '{}': {}", settings.threshold, why), "threshold");
    };
    const auto parts = splitList(lowered(settings.threshold), ":");
    const auto* const name = std::ranges::find(methodNames, parts.empty() ? "" : parts[0]);
    if (name == methodNames.end() || parts.size() > 2)
        fail(fmt::format("expected METHOD:LEVEL, with one of {}", fmt::join(methodNames, ", ")));
    Threshold threshold{.method = static_cast<Method>(name - methodNames.begin()),
                        .connectivity = std::stoi(settings.connectivity),
                        .minVoxels = settings.minVoxels,
                        .clusterP = settings.clusterP};
    if (settings.sided != "two") threshold.sided = settings.sided == "positive" ? Sided::Positive : Sided::Negative;
    if (threshold.method == Method::None) return threshold;
    const bool isHeight = threshold.method == Method::Z || threshold.method == Method::T;
    if (parts.size() == 1 && threshold.method <= Method::P) fail("the level is missing, as in z:3.1 or p:0.001");
    if (parts.size() == 2) threshold.level = parseNumber(parts[1]).value_or(-1);
    if (isHeight && threshold.level < 0) fail("the level must be a number of 0 or more; --sided chooses the sign");
    if (!isHeight && (threshold.level <= 0 || threshold.level >= 1))
        fail("the level must be a probability between 0 and 1");
    return threshold;
}

std::string thresholdSpec(Method method, double level) {
    return method == Method::None ? "none"
                                  : fmt::format("{}:{:.4g}", methodNames.at(static_cast<std::size_t>(method)), level);
}

} // namespace boldscope
