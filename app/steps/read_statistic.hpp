#pragma once

#include "app/steps/fit.hpp"

namespace boldscope {

/// Takes another program's map as a statistic. What it holds comes from the options or else from its header, and is
/// never guessed: the step throws an InputError if neither says.
struct ReadStatistic {
    static constexpr const char* label = "contrast";
    std::optional<StatisticKind> kind;
    std::vector<double> dof; ///< It has one number for t, and for F the numerator's and then the denominator's.

    StatMap operator()(StepContext& context, const Inputs& inputs, const std::vector<Scans>& values,
                       const Domain& mask) const;
    static Footprint footprintOf(const StatMap& map) { return EvaluateContrast::footprintOf(map); }
    static ParameterTable table();
    bool operator==(const ReadStatistic&) const = default;
};

/// The description of a z map that was made from F, and so has one tail, begins so.
inline constexpr const char* zOfFDescription = "z of F: ";
/// Says whether a file has that description, or the name that FSL gives such maps.
bool isZOfF(const Run& file);

} // namespace boldscope
