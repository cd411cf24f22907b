#include "app/steps/smooth_runs.hpp"

#include "compute/preprocess/brain_mask.hpp"

#include <fmt/core.h>

namespace boldscope {

ParameterTable SmoothRuns::table() {
    return {
        {.name = "fwhm",
         .label = "Smoothing",
         .field = fieldOf(&SmoothRuns::fwhmMm),
         .section = Section::Preprocess,
         .unit = "mm",
         .help = "FWHM of the Gaussian, normalised within the mask; 0 for none. Unset: 6, or less for a small animal.",
         .range = {0, 100, 1}}};
}

double SmoothRuns::fwhmOn(const Geometry& grid) const {
    constexpr double humanMm = 6;
    return fwhmMm.value_or(std::max(std::round(10 * humanMm * headScale(grid)), 1.0) / 10);
}

Series SmoothRuns::operator()(StepContext& context, Lent<std::vector<Volumes>> runs, const Domain& mask,
                              const std::vector<ScanSelection>& selections) const {
    Backend& backend = context.backend();
    const Smoother smoother(backend, mask, Point::Constant(fwhmOn(mask.geometry)));
    const char* byDefault = headScale(mask.geometry) < 1 ? "the default for a head of this size" : "the default";
    context.facts().push_back(
        {"Smoothing", fmt::format("{} mm", fwhmOn(mask.geometry)), fwhmMm ? "--fwhm" : byDefault});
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
