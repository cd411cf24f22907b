#pragma once

#include "app/engine/executor.hpp"
#include "app/workflows/analysis.hpp"

namespace boldscope {

/// When a workflow that tests contrasts also searches for transients.
enum class WithTransients { Never, WithoutEvents, Always };

/// What a caller wants of a workflow.
struct Request {
    Settings settings;
    /// If it is set, only the map of this name is made, or the first if none has it. Otherwise all maps are.
    std::optional<std::string> onlyMap;
    WithTransients transients = WithTransients::Never;
};

/// What a workflow's inputs are. A saved analysis can be replayed by any workflow that takes the same kind.
struct InputKind {
    std::string name; ///< This is what the command line's help calls an input.
    std::string help;
    bool operator==(const InputKind&) const = default;
};

/// A command such as `analyze`. It wires steps together, and leaves all reuse, timing and cancelling to the executor.
struct Workflow {
    std::string command;
    std::string summary;
    InputKind input;
    /// These are the parameters of its steps. It sees no others, so they are all that a saved analysis needs.
    ParameterTable parameters;
    /// It takes the steps that read the inputs, and returns their nodes.
    std::function<std::any(Executor&, const Settings&)> load;
    /// It takes all steps, and returns the workflow's own type of result.
    std::function<std::shared_ptr<Analysis>(Executor&, const Request&)> wire;

    /// Runs the workflow. Throws an InputError for bad files or settings, and Cancelled if the monitor stops it.
    Shared<Analysis> run(Executor& executor, const Request& request, const Monitor& monitor = {}) const;
    /// Reads the inputs ahead of a run, which needs no back end. They stay in the executor while the result is held.
    std::any readAhead(Executor& executor, const Settings& settings, const Monitor& monitor = {}) const;
    /// Returns the settings with every parameter that is not this workflow's at its default.
    Settings restricted(const Settings& settings) const;
    /// Says whether it has a parameter.
    bool has(const std::string& name) const { return std::ranges::count(parameters, name, &Parameter::name) > 0; }
};

/// Turns a function that returns a workflow's typed result into its `wire`.
template <class Result> auto wiring(Result (*function)(Executor&, const Request&)) {
    return [=](Executor& executor, const Request& request) {
        return std::make_shared<Result>(function(executor, request));
    };
}

} // namespace boldscope
