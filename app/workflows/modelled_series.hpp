#pragma once

#include "app/steps/design_runs.hpp"
#include "app/steps/fit.hpp"
#include "app/steps/model_contrasts.hpp"
#include "app/workflows/prepared_runs.hpp"

namespace boldscope {

/// The part of an analysis that has series and a model of them.
struct ModelledSeries {
    Node<Designs> designs;
    Node<std::vector<Basis>> bases;
    Node<ContrastModel> model;
    Node<Series> series;
    std::vector<Node<RunFit>> fits; ///< There is one for each run, or none if there is no contrast to test.

    /// Finds the bases of the designs, and the weights of the contrasts on them.
    void addModel(Executor& executor, const ModelContrasts& step);
    /// Returns the indices of the contrasts whose maps a request wants.
    std::vector<std::size_t> wantedContrasts(const Request& request) const;
};

/// Returns the parameters of the steps that take runs as far as their smoothed series and designs.
ParameterTable runModelParameters();
/// Builds the runs' designs.
Node<Designs> designRuns(Executor& executor, const Settings& settings, const PreparedRuns& runs);
/// Smooths the runs, which are offered to that step.
Node<Series> smoothRuns(Executor& executor, const Settings& settings, PreparedRuns& runs);

} // namespace boldscope
