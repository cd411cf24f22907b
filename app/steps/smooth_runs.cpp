#include "app/steps/smooth_runs.hpp"

namespace boldscope {

ParameterTable SmoothRuns::table() {
    return {{.name = "fwhm",
             .label = "Smoothing",
             .field = fieldOf(&SmoothRuns::fwhmMm),
             .section = Section::Preprocess,
             .unit = "mm",
             .help = "FWHM of the Gaussian, normalised within the mask; 0 for none.",
             .range = {0, 100, 1}}};
}

Series SmoothRuns::operator()(StepContext& context, Lent<std::vector<Volumes>> runs, const Domain& mask,
                              const std::vector<ScanSelection>& selections) const {
    Backend& backend = context.backend();
    const Smoother smoother(backend, mask, Point::Constant(fwhmMm));
    Series all;
    for (std::size_t run = 0; run < selections.size(); ++run) {
        const ScanSelection& selection = selections[run];
        const auto used = runs.value[run].scans.part(selection.first(), selection.span());
        const auto& series = all.emplace_back(smoother.fromVolumes(used, runs.mayOverwrite));
        // The kernels subtract the first scan from all, so a copy of it in a censored row adds nothing anywhere.
        for (const int row : selection.censored()) backend.copyRows(series.slice(0, 1), series.slice(row, 1));
    }
    return all;
}

} // namespace boldscope
