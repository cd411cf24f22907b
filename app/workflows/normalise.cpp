#include "app/workflows/normalise.hpp"

#include "app/workflows/loading.hpp"

namespace boldscope {
namespace {

std::pair<Node<Inputs>, Node<T1>> loadT1(Executor& executor, const Settings& settings) {
    const auto inputs = openInputs(executor, settings, findT1);
    return {inputs, executor.make(ReadT1{inputs->runs[0].files[0]}, settings.of<HeaderOptions>().form)};
}

NormalisedT1 wireNormalise(Executor& executor, const Request& request) {
    const Settings& settings = request.settings;
    const auto& [processor, threads] = settings.of<ComputeOptions>();
    const BackendRequest backend{.processor = processor, .threads = threads, .gpuPays = true};
    if (backend.wantsGpu()) cudaStarted();
    const auto [inputs, t1] = loadT1(executor, settings);
    executor.useBackend(backend, inputs.key());
    const SubjectT1 subject = normaliseT1(executor, settings, t1);
    executor.note(factOf(Link::T1ToTemplate, subject.fit->match));
    Analysis analysis;
    analysis.inputs = inputs;
    return NormalisedT1(
        std::move(analysis),
        Anatomy{.subject = subject, .standard = subject.standard, .checks = {subject.check()}, .needsTemplate = true});
}

} // namespace

const Workflow& normaliseWorkflow() {
    static const Workflow workflow{
        .command = "normalise",
        .summary = "Finds a T1's brain and tissues, and its warp to the template.",
        .input = {.name = "T1", .help = "A T1-weighted image of a head, or of its brain alone."},
        .parameters = joined({ReadTemplate::table(), ReadLesion::table(), only(headerParameters(), {"orientation"}),
                              ComputeOptions::table()}),
        .load = loadT1,
        .wire = wiring(wireNormalise)};
    return workflow;
}

} // namespace boldscope
