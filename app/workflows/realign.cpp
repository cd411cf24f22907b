#include "app/workflows/realign.hpp"

namespace boldscope {
namespace {

RealignedRuns wireRealign(Executor& executor, const Request& request) {
    Settings settings = request.settings;
    settings.edit<EstimateMotion>().mode = Realign::On;
    settings.edit<SelectScans>().keepsAll = true;
    return RealignedRuns(prepareRuns(executor, settings, loadRuns(executor, settings, TimingUse::PassedOn)));
}

} // namespace

const Workflow& realignWorkflow() {
    static const Workflow workflow{
        .command = "realign",
        .summary = "Corrects head motion, and writes every scan.",
        .input = runsInput(),
        .parameters = joined({only(TimeScans::table(), {"tr"}), headerParameters(),
                              only(EstimateMotion::table(), {"reference"}), ComputeOptions::table()}),
        .load = [](Executor& executor,
                   const Settings& settings) { return loadRuns(executor, settings, TimingUse::PassedOn); },
        .wire = wiring(wireRealign)};
    return workflow;
}

} // namespace boldscope
