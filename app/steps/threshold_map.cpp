#include "app/steps/threshold_map.hpp"

#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

Criterion parseCriterion(const std::string& text, const Parameter& /*parameter*/) {
    const auto parts = splitList(lowered(text), ":");
    const auto* const name = std::ranges::find(methodNames, parts.empty() ? "" : parts[0]);
    if (name == methodNames.end() || parts.size() > 2)
        refuse("'{}': expected METHOD:LEVEL, with one of {}", text, fmt::join(methodNames, ", "));
    Criterion criterion{.method = static_cast<Method>(name - methodNames.begin())};
    if (criterion.method == Method::None) return criterion;
    if (parts.size() == 1 && criterion.method <= Method::P)
        refuse("'{}': the level is missing, as in z:3.1 or p:0.001", text);
    if (parts.size() == 2) criterion.level = parseNumber(parts[1]).value_or(-1);
    const bool isHeight = criterion.method == Method::Z || criterion.method == Method::T;
    if (isHeight && criterion.level < 0)
        refuse("'{}': the level must be a number of 0 or more; --sided chooses the sign", text);
    if (!isHeight && (criterion.level <= 0 || criterion.level >= 1))
        refuse("'{}': the level must be a probability between 0 and 1", text);
    return criterion;
}

} // namespace

std::string Criterion::text() const {
    const char* name = methodNames.at(static_cast<std::size_t>(method));
    return method == Method::None ? name : fmt::format("{}:{}", name, level);
}

ParameterTable ThresholdOptions::table() {
    return {{.name = "threshold",
             .label = "Threshold",
             .field = customField(&ThresholdOptions::criterion, std::mem_fn(&Criterion::text), parseCriterion),
             .section = Section::Threshold,
             .unit = "METHOD:LEVEL",
             .help = "none, z, t, p, fdr, bonferroni, rft, perm-voxel, perm-extent, perm-mass or perm-tfce."},
            {.name = "sided",
             .label = "Sides",
             .field = choiceOf(&ThresholdOptions::sided,
                               {{"two", Sided::Two}, {"positive", Sided::Positive}, {"negative", Sided::Negative}}),
             .section = Section::Threshold,
             .help = "Two-sided puts half the level in each tail."},
            {.name = "connectivity",
             .label = "Connectivity",
             .field = choiceOf(&ThresholdOptions::connectivity, {{"6", 6}, {"18", 18}, {"26", 26}}),
             .section = Section::Threshold,
             .help = "Voxels join by faces (6), also edges (18), or also corners (26)."},
            {.name = "min-voxels",
             .label = "Least voxels",
             .field = fieldOf(&ThresholdOptions::minVoxels),
             .section = Section::Threshold,
             .unit = "N",
             .help = "Smaller clusters are hidden. This is no correction.",
             .range = {1, 1e7}}};
}

Adjacency FindNeighbours::operator()(StepContext& /*context*/, const Domain& domain) const {
    return {domain, connectivity};
}

Thresholded ThresholdMap::operator()(StepContext& /*context*/, const StatMap& map, const Domain& domain,
                                     const Adjacency& adjacency, const Resels* resels,
                                     const PermutationTest* test) const {
    Corrections corrections;
    if (resels != nullptr) corrections.resels = *resels;
    if (test != nullptr) corrections.familywiseP = test->familywiseP;
    return applyThreshold(map, domain, adjacency, threshold, corrections);
}

Footprint ThresholdMap::footprintOf(const Thresholded& result) {
    Footprint footprint{.ownBytes = std::ssize(result.clusters) * Index{sizeof(Cluster)} +
                                    result.survivors * Index{sizeof(int)}};
    return footprint.add(result.labels);
}

ParameterTable ReadAtlas::table() {
    Field field = fieldOf(&ReadAtlas::file);
    field.choices = Atlas::installedNames();
    return {{.name = "atlas",
             .label = "Atlas",
             .field = field,
             .section = Section::Anatomy,
             .unit = "NAME|FILE",
             .help = "What names the clusters: one of these, or a label image in MNI space. Unset: aal."}};
}

Shared<Atlas> ReadAtlas::operator()(StepContext& context) const {
    return withParameter("atlas", [&] {
        if (file.empty()) return Atlas::installed(context.sources());
        return std::ranges::contains(Atlas::installedNames(), lowered(file))
                   ? Atlas::installed(context.sources(), lowered(file))
                   : std::make_shared<const Atlas>(context.sources(), file);
    });
}

} // namespace boldscope
