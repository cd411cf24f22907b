#pragma once

#include "app/steps/fit.hpp"
#include "compute/inference/transients.hpp"

namespace boldscope {

/// The name of the map of transients among an analysis's maps. No contrast can have it.
inline constexpr const char* transientsName = "=transients";

/// The transients of some runs, which count on from one run to the next.
struct TransientSearch {
    Buffer<float> series; ///< This is what was searched, on the back end.
    Transients transients;
    StatMap map;
};

/// Prepares the averaging of autocorrelations among neighbours, for data that was smoothed by `dataFwhmMm`.
struct PoolNoise {
    static constexpr const char* label = "transients";
    double dataFwhmMm = 0;

    Smoother operator()(StepContext& context, const Domain& mask) const;
    static Footprint footprintOf(const Smoother& pool);
    bool operator==(const PoolNoise&) const = default;
};

/// What transients are sought in: the series less drift and confounds, or the residuals of the whole model.
enum class SearchIn { Series, Residuals };

/// Finds each voxel's most conspicuous pulse, whatever its onset and length.
struct SearchTransients {
    static constexpr const char* label = "transients";
    int widths = 32;
    SearchIn searchIn = SearchIn::Series;

    /// Returns the part of the runs' designs that is removed before the search.
    std::vector<Design> removedPart(std::vector<Design> designs) const;
    /// `removed` is that part, which is passed by value so that a change to the task alone needs no new search.
    TransientSearch operator()(StepContext& context, const Series& series, const Smoother& pool,
                               const std::vector<Design>& removed) const;
    static Footprint footprintOf(const TransientSearch& search);
    static ParameterTable table();
    bool operator==(const SearchTransients&) const = default;
};

} // namespace boldscope
