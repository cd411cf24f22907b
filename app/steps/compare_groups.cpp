#include "app/steps/compare_groups.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {

ParameterTable VarianceOptions::table() {
    return {{.name = "variances",
             .label = "Variances",
             .field = choiceOf(&VarianceOptions::equal, {{"unequal", false}, {"equal", true}}),
             .section = Section::Model,
             .help = "unequal gives each group in the design its own, as in Welch's test. equal is for comparison with "
                     "other programs, and errs often if a small group varies more."}};
}

SubjectStructure FindStructure::operator()(StepContext& context, const Designs& designs,
                                           const std::vector<Basis>& bases,
                                           const std::vector<Contrast>& contrasts) const {
    const Contrast& tested = contrasts[contrast];
    SubjectStructure structure = structureOf(designs.runs[0], bases[0], tested, designs.blocks, variances.equal);
    if (structure.hasUnequalVariances()) {
        const Vector sizes = indicatorsOf(structure.varianceGroups).colwise().sum();
        context.facts().push_back({"Variance groups of " + tested.name, fmt::to_string(fmt::join(sizes, " + ")),
                                   "the design's columns of two or three values"});
    }
    if (!structure.blocks.empty()) {
        context.facts().push_back({"Shuffles of " + tested.name,
                                   structure.permutesWithinBlocks ? "within blocks" : "of whole blocks",
                                   fmt::format("{} exchangeability blocks", countOf(structure.blocks))});
    }
    return structure;
}

StatMap CompareGroups::operator()(StepContext& context, const RunFit& fit) const {
    StatMap map = unequalVarianceTest(context.backend(), fit, weights, groups, name);
    context.facts().push_back({"Degrees of freedom of " + name, fmt::format("{:.1f}", map.distribution.dof),
                               "the median of the voxels' own"});
    return map;
}

} // namespace boldscope
