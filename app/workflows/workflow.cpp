#include "app/workflows/workflow.hpp"

namespace boldscope {

Settings Workflow::restricted(const Settings& settings) const {
    Settings own;
    own.command = command;
    own.inputs = settings.inputs;
    own.savedFromGpu = settings.savedFromGpu;
    for (const Parameter& parameter : parameters) parameter.field.copy(settings, own);
    return own;
}

Shared<Analysis> Workflow::run(Executor& executor, const Request& request, const Monitor& monitor) const {
    Request own = request;
    own.settings = restricted(request.settings);
    std::shared_ptr<Analysis> analysis;
    Provenance provenance = executor.run([&](Executor& running) { analysis = wire(running, own); }, monitor);
    analysis->provenance = std::move(provenance);
    analysis->settings = request.settings;
    return analysis;
}

std::any Workflow::readAhead(Executor& executor, const Settings& settings, const Monitor& monitor) const {
    std::any nodes;
    executor.run([&](Executor& running) { nodes = load(running, restricted(settings)); }, monitor);
    return nodes;
}

} // namespace boldscope
