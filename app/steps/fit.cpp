#include "app/steps/fit.hpp"

#include <fmt/core.h>

namespace boldscope {

std::string NoiseOptions::name() const {
    if (!order) return "auto";
    return *order == 0 ? "ols" : "ar" + std::to_string(*order);
}

ParameterTable NoiseOptions::table() {
    std::vector<std::pair<std::string, std::optional<int>>> choices{{"auto", std::nullopt}};
    for (const int order : {0, 1, 2, 3, 4, 6, 8, 12, 16, 24}) choices.emplace_back(NoiseOptions{order}.name(), order);
    return {
        {.name = "noise",
         .label = "Noise",
         .field = choiceOf(&NoiseOptions::order, choices),
         .section = Section::Model,
         .help =
             "auto whitens each run, and measures each voxel's variance at the contrast's own frequencies. ar2 and "
             "up set that filter's order. ols and ar1 are for comparison with other programs, and are too liberal."}};
}

Buffer<int> SampleNoise::operator()(StepContext& context, const Domain& mask) const {
    return context.backend().upload(noiseSample(mask));
}

RunFit FitRun::operator()(StepContext& context, const Series& series, const Buffer<int>* sample) const {
    return Fitter(context.backend(), basis, noise).fit(series[run], sample != nullptr ? Indices(*sample) : Indices());
}

Footprint FitRun::footprintOf(const RunFit& fit) {
    return Footprint().add(fit.basis.q, fit.basis.derivatives, fit.series, fit.basisRows, fit.projections,
                           fit.estimates, fit.toEstimates, fit.lagProducts, fit.mean, fit.lastT,
                           fit.whitening.filter.taps, fit.whitening.tables.taps, fit.whitening.columns,
                           fit.ar1.lagWeight);
}

StatMap EvaluateContrast::operator()(StepContext& context, const std::vector<RunFit>& fits) const {
    Backend& backend = context.backend();
    StatMap map = evaluateContrast(backend, fits, contrast.weights, contrast.inPercent).download(backend, name);
    if (fits[0].noise.kind == NoiseKind::Band) {
        context.facts().push_back({"Degrees of freedom of " + name, fmt::format("{:.1f}", map.distribution.dof),
                                   "those of the noise in its band"});
    }
    return map;
}

} // namespace boldscope
