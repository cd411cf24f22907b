#include "app/steps/model_contrasts.hpp"

#include "app/io/contrast_parser.hpp"
#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace boldscope {
namespace {

/// Nobody asked for these, so one that cannot be estimated is only noted, as long as another can.
std::vector<Contrast> estimableDefaults(const Designs& designs, const std::vector<Basis>& bases, Facts& facts) {
    if (std::ranges::all_of(bases, [](const Basis& basis) { return basis.dependent.empty(); }))
        return designs.defaultContrasts;
    std::vector<Contrast> estimable;
    for (const Contrast& contrast : designs.defaultContrasts) {
        try {
            weightsOf(designs.runs, bases, {contrast});
            estimable.push_back(contrast);
        } catch (const InputError& error) {
            facts.push_back({"Left out", error.what(), "a default contrast", true, "#design"});
        }
    }
    return estimable.empty() ? designs.defaultContrasts : estimable;
}

} // namespace

std::vector<Basis> FindBases::operator()(StepContext& context, const Designs& designs) const {
    std::vector<Basis> bases;
    double dof = 0;
    for (const Design& design : designs.runs) {
        const Basis& basis = bases.emplace_back(basisOf(design));
        dof += basis.dof();
        if (basis.dependent.empty()) continue;
        context.facts().push_back({"Dependent columns", fmt::to_string(fmt::join(basis.dependent, ", ")),
                                   fmt::format("other columns of run {} span them", bases.size()), true, "#design"});
    }
    context.facts().push_back(
        {"Residual degrees of freedom", fmt::to_string(dof), "observations less the design's rank"});
    return bases;
}

Footprint FindBases::footprintOf(const std::vector<Basis>& bases) {
    Footprint footprint;
    for (const Basis& basis : bases) footprint.add(basis.q, basis.derivatives);
    return footprint;
}

ParameterTable ModelContrasts::table() {
    return {{.name = "contrast",
             .label = "t contrasts",
             .field = fieldOf(&ModelContrasts::tContrasts),
             .section = Section::Contrast,
             .unit = "NAME=SUM",
             .help = "Such as 'places=house+scene-2*face'. Unset: each condition against baseline."},
            {.name = "f-contrast",
             .label = "F contrasts",
             .field = fieldOf(&ModelContrasts::fContrasts),
             .section = Section::Contrast,
             .unit = "NAME=SUM;SUM",
             .help = "Such as 'any=a-b;b-c'."}};
}

ContrastModel ModelContrasts::operator()(StepContext& context, const Designs& designs,
                                         const std::vector<Basis>& bases) const {
    std::vector<Contrast> contrasts;
    const auto names = designs.columnNames();
    for (const std::string& text : tContrasts) contrasts.push_back(parseContrast(text, names, false));
    for (const std::string& text : fContrasts) contrasts.push_back(parseContrast(text, names, true));
    std::set<std::string> seen;
    for (const Contrast& contrast : contrasts) {
        if (!seen.insert(contrast.name).second)
            throw InputError(fmt::format("two contrasts are named '{}'", contrast.name), "contrast");
    }
    if (contrasts.empty() && usesDefaults) contrasts = estimableDefaults(designs, bases, context.facts());
    return {.contrasts = contrasts, .weights = weightsOf(designs.runs, bases, contrasts)};
}

} // namespace boldscope
