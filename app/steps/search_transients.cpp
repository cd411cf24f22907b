#include "app/steps/search_transients.hpp"

namespace boldscope {

Smoother PoolNoise::operator()(StepContext& context, const Domain& mask) const {
    return noisePool(context.backend(), mask, dataFwhmMm);
}

Footprint PoolNoise::footprintOf(const Smoother& pool) {
    Footprint footprint;
    pool.forTables([&](const auto&... tables) { footprint.add(tables...); });
    return footprint;
}

ParameterTable SearchTransients::table() {
    return {{.name = "widths",
             .label = "Widths",
             .field = fieldOf(&SearchTransients::widths),
             .section = Section::Transients,
             .unit = "scans",
             .help = "The longest boxcar that is searched for.",
             .range = {1, 256}},
            {.name = "transients-of",
             .label = "Search in",
             .field = choiceOf(&SearchTransients::searchIn,
                               {{"series", SearchIn::Series}, {"residuals", SearchIn::Residuals}}),
             .section = Section::Transients,
             .help = "The series less drift and confounds, or the residuals of the whole model."}};
}

std::vector<Design> SearchTransients::removedPart(std::vector<Design> designs) const {
    if (searchIn == SearchIn::Series) std::ranges::transform(designs, designs.begin(), &Design::withoutTask);
    return designs;
}

TransientSearch SearchTransients::operator()(StepContext& context, const Series& series, const Smoother& pool,
                                             const std::vector<Design>& removed) const {
    Backend& backend = context.backend();
    Index scans = 0;
    for (const auto& run : series) scans += run.rows;
    TransientSearch search{.series = backend.allocate(scans, series[0].columns)};
    // The runs are searched as one, so each is scaled to a variance of 1.
    Index first = 0;
    for (std::size_t run = 0; run < series.size(); ++run) {
        const RunFit fit = Fitter(backend, basisOf(removed[run])).fit(series[run]);
        backend.run(Residuals{.in = fit.residuals(),
                              .length = std::sqrt(static_cast<float>(fit.basis.keptScans())),
                              .residuals = search.series.slice(first, fit.series.rows)});
        first += fit.series.rows;
    }
    search.transients = findTransients(backend, search.series, pool, widths);
    search.map = {.name = transientsName, .statistic = search.transients.z, .z = search.transients.z};
    return search;
}

Footprint SearchTransients::footprintOf(const TransientSearch& search) {
    const Transients& found = search.transients;
    return EvaluateContrast::footprintOf(search.map)
        .add(search.series, found.score, found.firstScan, found.scans, found.p, found.z, found.scales);
}

} // namespace boldscope
