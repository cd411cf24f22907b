#include "app/steps/fit.hpp"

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
         .help = "auto is an autoregression over 24 s, pooled among neighbours, which keeps false positives nominal."}};
}

Smoother PoolNoise::operator()(StepContext& context, const Domain& mask) const {
    return noisePool(context.backend(), mask, dataFwhmMm);
}

Footprint PoolNoise::footprintOf(const Smoother& pool) {
    Footprint footprint;
    pool.forTables([&](const auto&... tables) { footprint.add(tables...); });
    return footprint;
}

RunFit FitRun::operator()(StepContext& context, const Series& series, const Smoother* pool) const {
    return Fitter(context.backend(), basis, noise).fit(series[run], pool);
}

Footprint FitRun::footprintOf(const RunFit& fit) {
    return Footprint().add(fit.basis.q, fit.series, fit.basisRows, fit.projections, fit.estimates, fit.factor,
                           fit.filter, fit.residualSquares, fit.mean, fit.lastT);
}

StatMap EvaluateContrast::operator()(StepContext& context, const std::vector<RunFit>& fits) const {
    const ContrastEvaluator evaluator(context.backend(), fits, weights);
    return evaluator.download(name, evaluator.evaluate(fits, inPercent));
}

} // namespace boldscope
