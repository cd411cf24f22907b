#pragma once

#include "app/engine/footprint.hpp"
#include "app/engine/node.hpp"

namespace boldscope {

/// The means by which a caller follows work and stops it. Any member may be left empty.
struct Monitor {
    std::stop_token stop;
    /// It hears the label of the step that runs, and the share of that step which is done.
    std::function<void(const std::string& step, double fraction)> progress;
    /// It hears what a long step publishes on its way. The value is valid during the call only.
    std::function<void(const std::any&)> interim;
    /// It receives some of each kernel's first output, for comparing back ends.
    std::map<std::string, std::vector<double>>* samples = nullptr;
};

/// All that a step can reach besides its parameters and inputs. What it uses of this is recorded, and becomes part of
/// what its result is known by.
class StepContext {
public:
    /// `began` is the moment that timings count from. `backend` may be null for a step that does not use it.
    StepContext(const char* label, std::shared_ptr<Backend> backend, const Monitor& monitor, Stopwatch began);
    StepContext(const StepContext&) = delete;
    StepContext& operator=(const StepContext&) = delete;
    ~StepContext();

    /// Returns the back end. From now on, the result counts for this back end only.
    Backend& backend();
    /// Returns the record that files must be read through.
    Sources& sources() { return *sources_; }
    /// Returns the list in which the step notes what it has inferred. The notes come back whenever the result is
    /// reused.
    Facts& facts() { return facts_; }
    /// Reports how much is done, and throws Cancelled if the work is to stop. Any thread may call it.
    void progress(double fraction);
    /// Shows an unfinished result to whoever watches.
    void publish(const std::any& interim) const;
    /// Adds the time since `watch` was started to the timings, as the reading of that many bytes.
    void timeReading(const char* name, const Stopwatch& watch, Index bytes);

    /// Waits for the back end, and returns the origin of the step's result. Throws an InputError if a file has changed
    /// while the step read it.
    Origin finish(Key key);

private:
    const char* label_;
    std::shared_ptr<Backend> backend_;
    bool usesBackend_ = false;
    const Monitor& monitor_;
    Stopwatch began_;
    Stopwatch watch_;
    std::shared_ptr<Sources> sources_ = std::make_shared<Sources>();
    Facts facts_;
    std::vector<Timing> timings_;
    std::mutex reporting_;

    friend class Executor;
};

/// A step is a struct of parameters with a pure function: `Result operator()(StepContext&, inputs...) const`.
///
/// It needs a defaulted `operator==`, from which its key follows, and a `label`, under which its timings and progress
/// show. If its result is large, it also has `static Footprint footprintOf(const Result&)`.
template <class T>
concept Step = std::equality_comparable<T> && std::convertible_to<decltype(T::label), const char*>;

} // namespace boldscope
