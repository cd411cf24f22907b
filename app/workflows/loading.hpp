#pragma once

#include "app/steps/load.hpp"
#include "app/workflows/workflow.hpp"

// How every workflow begins: it opens its inputs, decides on a back end, and reads the values while that starts.
namespace boldscope {

/// The user's choice of processor.
struct ComputeOptions {
    Processor processor = Processor::Auto;
    std::optional<int> threads;

    static ParameterTable table();
    bool operator==(const ComputeOptions&) const = default;
};

/// A workflow's inputs in the host's memory.
struct LoadedInputs {
    Node<Inputs> inputs;
    Node<std::vector<Scans>> scans;
    BackendRequest backend; ///< This is what the work is expected to need.

    /// Has the executor use that back end.
    void useBackend(Executor& executor) const { executor.useBackend(backend, inputs.key()); }
};

/// Reads the headers of the settings' inputs, and sorts them with `find`.
Node<Inputs> openInputs(Executor& executor, const Settings& settings, decltype(OpenInputs::find) find);
/// Reads the values. `realigns` says whether the workflow will realign them, which is most of its work if so.
LoadedInputs readInputs(Executor& executor, const Settings& settings, const Node<Inputs>& inputs, bool realigns);

} // namespace boldscope
