#include "app/steps/read_statistic.hpp"

#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

constexpr double mostDof = 1e7;
constexpr double mostEffectDof = 1e5;

Distribution distributionOf(const Run& file, const ReadStatistic& step) {
    const auto& inHeader = file.header().distribution;
    if (!step.kind && !inHeader)
        throw InputError(file.files[0].string() +
                             ": its header does not say which statistic it holds; give --stat z, t or F",
                         "stat");
    Distribution distribution = inHeader.value_or(Distribution{});
    if (step.kind && step.kind != distribution.kind) distribution = {.kind = *step.kind};
    if (distribution.kind == StatisticKind::Z) return {};
    const bool isF = distribution.kind == StatisticKind::F;
    if (!step.dof.empty()) {
        distribution.dof = step.dof.size() == (isF ? 2 : 1) ? step.dof.back() : 0;
        distribution.effectDof = isF ? step.dof[0] : 1;
    }
    if (!(distribution.dof >= 1 && distribution.dof <= mostDof && distribution.effectDof >= 1 &&
          distribution.effectDof <= mostEffectDof)) {
        throw InputError(fmt::format("{}: its degrees of freedom are not known; give --dof {}", file.files[0].string(),
                                     isF ? "NUMERATOR,DENOMINATOR" : "N"),
                         "dof");
    }
    return distribution;
}

std::vector<double> parseDof(const std::string& text, const Parameter& /*parameter*/) {
    std::vector<double> numbers;
    for (const std::string& part : splitList(text, ", ")) {
        const auto number = parseNumber(part);
        if (!number) refuse("'{}' is not a number", part);
        numbers.push_back(*number);
    }
    return numbers;
}

} // namespace

bool isZOfF(const Run& file) {
    return file.header().description.starts_with(zOfFDescription) || file.name().find("zfstat") != std::string::npos;
}

ParameterTable ReadStatistic::table() {
    using enum StatisticKind;
    const auto format = [](const std::vector<double>& numbers) { return fmt::to_string(fmt::join(numbers, ",")); };
    return {{.name = "stat",
             .label = "Statistic",
             .field = choiceOf(&ReadStatistic::kind, {{"auto", std::nullopt}, {"z", Z}, {"t", T}, {"F", F}}),
             .section = Section::Data,
             .help = "What the map holds. auto takes it from the NIfTI intent or SPM's description."},
            {.name = "dof",
             .label = "Degrees of freedom",
             .field = customField(&ReadStatistic::dof, format, parseDof),
             .section = Section::Data,
             .unit = "N[,N]",
             .help = "Of t, or of F's numerator and denominator."}};
}

StatMap ReadStatistic::operator()(StepContext& context, const Inputs& inputs, const std::vector<Scans>& values,
                                  const Domain& mask) const {
    const Run& file = inputs.runs[0];
    const Distribution distribution = distributionOf(file, *this);
    StatMap map{.name = stemOf(file.files[0]),
                .distribution = distribution,
                .statistic = mask.pack(rowOf<float>(values[0].volumes.scans))};
    if (distribution.kind == StatisticKind::F && std::ranges::min(map.statistic) < 0)
        throw InputError(file.files[0].string() + ": has negative values, so it is no F map", "stat");
    map.z = distribution.toZ(map.statistic);
    const std::array names{std::string("z"), fmt::format("t({:.6g})", distribution.dof),
                           fmt::format("F({:.6g}, {:.6g})", distribution.effectDof, distribution.dof)};
    context.facts().push_back(
        {"Statistic", names.at(static_cast<std::size_t>(distribution.kind)), kind ? "--stat" : "the header"});
    return map;
}

} // namespace boldscope
