#pragma once

#include "app/engine/node.hpp"

namespace boldscope {

/// Says what the steps of one workflow have read, inferred and cost, whether they ran or their results were reused.
struct Provenance {
    std::shared_ptr<Sources> sources = std::make_shared<Sources>();
    Facts facts;

    std::string backend;     ///< This is its description.
    std::string backendKind; ///< It is "cpu" or "cuda".
    std::string backendReason;
    std::vector<Launch> launches;
    std::vector<Timing> timings; ///< A step that was reused shows as cached.
    double totalUs = 0;

    std::vector<Shared<Origin>> origins;
    /// It holds every step's value, if the executor keeps values. None is then dropped while a result is in use.
    std::vector<Shared<void>> values;

    /// Adds a fact, unless the same one is there already.
    void note(const Fact& fact);
    /// Returns a copy in which each reused step has the timings from when it was computed, however long ago that was.
    /// The steps are laid end to end.
    Provenance asIfNothingWereCached() const;
    /// Makes a further back end that can use the results' buffers, for a thread other than the executor's.
    std::shared_ptr<Backend> makeBackend() const { return backendKind == "cpu" ? makeCpuBackend() : makeCudaBackend(); }
};

} // namespace boldscope
