#pragma once

#include "app/analysis/backends.hpp"
#include "app/analysis/results.hpp"
#include "app/analysis/stage_cache.hpp"

namespace boldscope {

struct Request {
    Settings settings;
    /// The one map to make, or the first if none has that name. Unset: all of them.
    std::optional<std::string> focus;
    bool transients = false; ///< also search for them, beside the contrasts
    std::optional<Probe> probe;
};

/// How a caller follows and stops a run.
struct Monitor {
    std::stop_token stop;
    std::function<void(Stage, double fraction)> progress;
    std::function<void(const NullDistribution&)> nullSoFar;
    std::map<std::string, std::vector<double>>* samples = nullptr;
};

/// Takes settings to results, and recomputes only the stages whose keys changed since the last time.
class Pipeline {
public:
    /// A pipeline that runs `Once` works in place, and keeps no stage's input for later.
    enum class Use { Once, Repeatedly };

    /// With a `backend`, the settings' choice is ignored.
    explicit Pipeline(Use use, std::shared_ptr<Backend> backend = {});

    Results run(const Request& request, const Monitor& monitor = {});
    /// Reads the inputs ahead of `run`, which needs no back end.
    void preload(const Settings& settings);
    /// Takes inputs that are already read.
    void adopt(const Settings& settings, const Loaded& loaded);
    /// The one that the last results came from, for further work on them.
    Backend& backend() const { return *chosen_.backend; }

    /// The results with the timings of when each of their stages was last computed, in place of "cached".
    Results withFullTimings(Results results) const;

private:
    class Pass;

    Use use_;
    bool backendFixed_;
    ChosenBackend chosen_;
    std::tuple<std::string, std::optional<int>, std::uint64_t> chosenFor_;
    StageCache cache_;
    std::map<std::string, std::vector<Timing>> lastComputed_; ///< by stage
};

} // namespace boldscope
