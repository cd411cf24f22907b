#pragma once

#include "app/engine/backends.hpp"
#include "app/engine/provenance.hpp"
#include "app/engine/step.hpp"
#include "app/engine/store.hpp"

#include <tuple>
#include <utility>

namespace boldscope {

/// Runs the steps of workflows, and reuses every result whose key it has seen before.
///
/// Nobody writes a key. It is derived from the step's parameters and from its inputs, and a result is reused only while
/// the files that its step read are unchanged. Since a step can reach nothing else, no result can be stale.
/// One thread drives an executor at a time.
class Executor {
public:
    /// Some work that asks an executor for steps.
    using Plan = std::function<void(Executor&)>;

    /// Makes an executor for a single analysis. Each value goes as soon as the workflow lets go of it, so that large
    /// steps can work in place. A further run is still right, but starts from the files again.
    Executor() = default;
    /// Makes an executor for many analyses of the same data. It keeps the values of the latest run, and older ones
    /// within a budget.
    explicit Executor(Budget budget) : store_(std::make_shared<Store>(budget)), keepsValues_(true) {}
    Executor(Executor&&) = default;

    /// Runs a plan. If memory runs out it tries again, first without the spare values and then without the GPU.
    Provenance run(const Plan& plan, const Monitor& monitor = {});
    /// Returns what the latest run read or sought, also if it failed.
    Shared<Sources> latestSources() const { return record_.sources; }
    /// Drops every value that nothing outside the executor holds, so that the next run computes it again.
    void forgetValues();
    /// Takes over the back end of an executor that is done, and those of its values that are still held.
    void succeed(Executor& earlier);
    /// Says whether another plan would wait for the very step that is running now. Only `Monitor::progress` may ask.
    bool wouldWaitForRunningStep(const Plan& plan) const;

    /// Returns the result of a step, which it computes only if the store does not have it.
    ///
    /// An input may be a Node, which the step receives as a reference; an optional Node, received as a pointer; a
    /// vector of nodes, received as a vector of values; an offered node, received as Lent; or a plain value, which is
    /// compared by value. A plain value lets a step be reused when an earlier one has run again to the same effect.
    template <Step S, class... Inputs> auto make(const S& step, const Inputs&... inputs);
    /// Marks a node as an input that the workflow has no more use for. Unless values are kept, this empties the node,
    /// and the store lets the step overwrite the value if nothing else holds it.
    template <class T> Offered<T> offer(Node<T>& node) const { return {keepsValues_ ? node : std::exchange(node, {})}; }
    /// Notes something that the workflow itself has inferred.
    void note(const Fact& fact) { record_.note(fact); }
    /// Says whether this executor is one for many analyses.
    bool keepsValues() const { return keepsValues_; }

    /// Chooses the back end for the steps that follow. If the GPU has proved too small for `data`, it stays unused
    /// until the request or the data is another.
    void useBackend(const BackendRequest& request, const NodeKey& data);
    /// Uses this back end from now on, whatever workflows ask for.
    void fixBackend(const std::shared_ptr<Backend>& backend);

private:
    using Compute = std::function<std::pair<Shared<void>, Footprint>(StepContext&)>;

    Executor(const Executor&) = default;
    Store::Item obtain(const char* label, Key key, const Compute& compute);
    Store::Item computeAnew(const char* label, Key key, const Compute& compute, const Shared<Origin>& known);
    void attempt(const Plan& plan);
    bool dropSpareValues();

    template <class T> static NodeKey keyOf(const Node<T>& node) { return node.key(); }
    template <class T> static NodeKey keyOf(const Offered<T>& offered) { return offered.node.key(); }
    template <class T> static NodeKey keyOf(const std::optional<Node<T>>& node) {
        return node ? node->key() : NodeKey();
    }
    template <class T> static std::vector<NodeKey> keyOf(const std::vector<Node<T>>& nodes) {
        std::vector<NodeKey> keys(nodes.size());
        std::ranges::transform(nodes, keys.begin(), &Node<T>::key);
        return keys;
    }
    template <class T> static const T& keyOf(const T& plain) {
        static_assert(!std::is_pointer_v<T> && !std::is_convertible_v<T, Shared<void>>,
                      "an address says nothing about a value; pass its node, or the value itself");
        return plain; // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the call of make.
    }

    template <class T> const T& argumentOf(const Node<T>& node) { return *node; }
    template <class T> Lent<T> argumentOf(const Offered<T>& offered) {
        return {.value = *offered.node, .mayOverwrite = store_->surrender(*offered.node.key().origin)};
    }
    template <class T> const T* argumentOf(const std::optional<Node<T>>& node) { return node ? &**node : nullptr; }
    template <class T> std::vector<T> argumentOf(const std::vector<Node<T>>& nodes) {
        std::vector<T> values;
        for (const Node<T>& node : nodes) values.push_back(*node);
        return values;
    }
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it outlives the call of make.
    template <class T> const T& argumentOf(const T& plain) { return plain; }

    std::shared_ptr<Store> store_ = std::make_shared<Store>(Budget{});
    bool keepsValues_ = false;
    std::vector<Shared<void>> earlierValues_; ///< Those of the run before, which may have been cut short.

    ChosenBackend chosen_;
    bool backendIsFixed_ = false;
    std::pair<BackendRequest, NodeKey> chosenFor_;

    Provenance record_;
    Monitor monitor_;
    Stopwatch began_;
    const Key* running_ = nullptr;
    bool rehearses_ = false; ///< If so, this is a copy that computes nothing, and stops where it would have to.
};

template <Step S, class... Inputs> auto Executor::make(const S& step, const Inputs&... inputs) {
    using Result = decltype(step(std::declval<StepContext&>(), argumentOf(inputs)...));
    const auto compute = [&](StepContext& context) {
        const auto result = std::make_shared<const Result>(step(context, argumentOf(inputs)...));
        Footprint footprint;
        if constexpr (requires { S::footprintOf; }) footprint = S::footprintOf(*result);
        return std::pair(Shared<void>(result), std::move(footprint));
    };
    const Store::Item item = obtain(S::label, Key(std::make_tuple(step, keyOf(inputs)...)), compute);
    return Node<Result>(std::static_pointer_cast<const Result>(item.value), {.origin = item.origin});
}

} // namespace boldscope
