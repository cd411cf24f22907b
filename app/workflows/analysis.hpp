#pragma once

#include "app/engine/provenance.hpp"
#include "app/steps/analysis_mask.hpp"
#include "app/steps/search_transients.hpp"
#include "app/steps/threshold_map.hpp"

namespace boldscope {

/// One finished map, with all that it takes to show it, list its clusters and write it.
struct ThresholdedMap {
    Shared<StatMap> map;
    Shared<Domain> domain;
    Mapping toData;         ///< It leads from the map's space to that of the data which was fitted.
    NiftiHeader header;     ///< Its images are written with this header.
    bool inPercent = false; ///< If so, its effects are in percent signal change.
    Shared<Thresholded> thresholded;
    Shared<PermutationTest> permutation; ///< It is there under a permutation threshold.
    Shared<Atlas> atlas;                 ///< It is there if the way to MNI space is known.
    std::optional<Mapping> toMni;        ///< This is that way, unless the map is there.
    Shared<TransientSearch> search;      ///< It is there for the map of transients.

    /// Says whether it has been resampled to the template.
    bool isNormalised() const { return toData.from() != toData.to(); }
    /// Returns the atlas's region at a position of the map, or an empty string.
    std::string regionAt(const Position& position) const {
        return atlas ? atlas->regionAt(toMni ? (*toMni)(position) : position) : "";
    }
    /// Says whether it is the map of transients, and not that of a contrast.
    bool isTransients() const { return search != nullptr; }
    /// Returns what users see it called.
    std::string title() const { return isTransients() ? "Transients" : map->name; }
};

/// What every workflow returns. Nothing in it changes afterwards.
///
/// Each workflow has a result type of its own, which adds the parts that it makes, such as PreparedRuns. The report and
/// the window ask for the part that they show, and never for the workflow.
struct Analysis {
    Settings settings;
    Node<Inputs> inputs;
    Node<AnalysisMask> mask;
    std::vector<ThresholdedMap> maps;
    Provenance provenance;

    Analysis() = default;
    Analysis(Analysis&&) = default;
    virtual ~Analysis() = default;

    /// Returns a part, or null if this analysis does not have it.
    template <class Part> const Part* part() const { return dynamic_cast<const Part*>(this); }
};

/// Joins parts into a workflow's result. The first is Analysis, or is derived from it.
template <class... Parts> struct MadeOf : Parts... {
    explicit MadeOf(Parts... parts) : Parts(std::move(parts))... {}
};

} // namespace boldscope
