#pragma once

#include "app/engine/step.hpp"
#include "app/steps/designs.hpp"
#include "app/study/runs.hpp"

namespace boldscope {

/// The ready-made tests of a group. The last two compare the first maps with the rest, in the order given.
enum class GroupTest { OneSample, TwoSample, Paired };

/// In place of a list of covariates, this asks for no column.
inline constexpr const char* noCovariates = "none";

/// Builds a group's design for one of the ready-made tests or reads the given one, and adds covariates and blocks.
/// Throws an InputError if the maps do not suit the test, or if a table's rows cannot be matched to them.
struct DesignGroup {
    static constexpr const char* label = "design";
    GroupTest test = GroupTest::OneSample;
    std::optional<int> split; ///< The first of two samples has this many maps.
    std::string covariates;
    std::string covariateColumns;
    std::string blocksColumn; ///< This column of the covariates names the exchangeability blocks.

    Designs operator()(StepContext& context, const Inputs& inputs, const GivenDesigns& given) const;
    /// Returns the name of the test, as users type it.
    const char* testName() const;
    static Footprint footprintOf(const Designs& designs) { return designs.footprint(); }
    static ParameterTable table();
    bool operator==(const DesignGroup&) const = default;
};

} // namespace boldscope
