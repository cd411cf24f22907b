#pragma once

#include "app/steps/permute.hpp"
#include "app/workflows/workflow.hpp"

namespace boldscope {

/// A map that is yet to be thresholded, with the ways in which its workflow can correct for the many tests.
struct MapToTest {
    Node<StatMap> map;
    Node<Domain> domain;
    /// It counts the resels for a random-field threshold. It is empty if the workflow cannot.
    std::function<Node<Resels>()> resels;
    /// It runs a permutation test, given a plan that lacks only the contrast. It is empty if the workflow cannot.
    std::function<Node<PermutationTest>(PermutationPlan, const Node<Adjacency>&)> permute;
};

/// Returns the parameters of thresholding that every workflow with maps has.
ParameterTable thresholdParameters();
/// Returns the atlas that the settings name.
Shared<Atlas> atlasOf(Executor& executor, const Settings& settings);

/// Thresholds a map, which it takes to be in the data's own space, with a header of our own. Throws an InputError if
/// the method needs a correction that the workflow does not offer.
ThresholdedMap thresholdMap(Executor& executor, const Settings& settings, const ThresholdOptions& options,
                            const MapToTest& tested);

} // namespace boldscope
