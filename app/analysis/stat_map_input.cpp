#include "app/analysis/stat_map_input.hpp"

#include "compute/core/error.hpp"

namespace boldscope {
namespace {

Distribution distributionOf(const Run& file, const Settings& settings) {
    Distribution distribution = file.header.distribution.value_or(Distribution{});
    if (settings.stat == "auto" && !file.header.distribution) {
        throw InputError(file.files[0].string() +
                             ": its header does not say which statistic it holds; give --stat z, t or F",
                         "stat");
    }
    const std::map<std::string, StatisticKind> kinds{
        {"z", StatisticKind::Z}, {"t", StatisticKind::T}, {"F", StatisticKind::F}};
    if (settings.stat != "auto" && kinds.at(settings.stat) != distribution.kind)
        distribution = {kinds.at(settings.stat)};
    if (distribution.kind == StatisticKind::Z) return {};
    const bool isF = distribution.kind == StatisticKind::F;
    if (const auto given = splitList(settings.dof, ", "); !given.empty()) {
        distribution.dof = given.size() == (isF ? 2 : 1) ? parseNumber(given.back()).value_or(0) : 0;
        distribution.effectDof = isF ? parseNumber(given[0]).value_or(0) : 1;
    }
    if (!(distribution.dof >= 1 && distribution.dof <= 1e7 && distribution.effectDof >= 1 &&
          distribution.effectDof <= 1e5)) {
        throw InputError(fmt::format("{}: its degrees of freedom are not known; give --dof {}", file.files[0].string(),
                                     isF ? "NUMERATOR,DENOMINATOR" : "N"),
                         "dof");
    }
    return distribution;
}

} // namespace

bool isZOfF(const Run& file) {
    return file.header.description.starts_with(zOfFDescription) || file.name().find("zfstat") != std::string::npos;
}

StatMap statMapOf(const Run& file, const Mask& mask, const Settings& settings) {
    StatMap map{stemOf(file.files[0]), distributionOf(file, settings), mask.pack(rowOf<float>(file.volumes.scans))};
    if (map.distribution.kind == StatisticKind::F && std::ranges::min(map.statistic) < 0) {
        throw InputError(file.files[0].string() + ": has negative values, so it is no F map", "stat");
    }
    map.z = map.distribution.toZ(map.statistic);
    return map;
}

} // namespace boldscope
