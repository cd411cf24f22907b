#include "app/steps/count_resels.hpp"

#include "compute/core/error.hpp"

namespace boldscope {
namespace {

Resels countResels(const Domain& mask, const Point& fwhmMm, double coverage, const char* source, Facts& facts) {
    Resels resels = reselsOf(mask, fwhmMm.cwiseQuotient(mask.geometry.voxelSize()));
    resels[3] *= coverage;
    facts.push_back(
        {"Smoothness",
         fmt::format("{:.3g} × {:.3g} × {:.3g} mm, {:.0f} resels", fwhmMm.x(), fwhmMm.y(), fwhmMm.z(), resels[3]),
         source});
    return resels;
}

} // namespace

Resels MeasureResels::operator()(StepContext& context, const std::vector<RunFit>& fits, const Domain& mask) const {
    Backend& backend = context.backend();
    const auto residuals = contrast.noiseIn(backend, fits).residuals;
    scaleToUnitLength(backend, residuals);
    const Point fwhmMm = estimateSmoothness(backend, residuals, mask, dof).cwiseProduct(mask.geometry.voxelSize());
    return countResels(mask, fwhmMm, coverage, "the residuals", context.facts());
}

ParameterTable AssumeResels::table() {
    return {{.name = "smoothness",
             .label = "Smoothness",
             .field = fieldOf(&AssumeResels::fwhmMm),
             .section = Section::Data,
             .unit = "mm",
             .help = "FWHM of the residuals behind the map, which an rft threshold needs.",
             .range = {0.01, 100, 0.5}}};
}

Resels AssumeResels::operator()(StepContext& context, const Domain& mask) const {
    if (!fwhmMm)
        throw InputError("an rft threshold needs the smoothness of the residuals behind the map; give --smoothness MM",
                         "smoothness");
    return countResels(mask, Point::Constant(*fwhmMm), 1, "--smoothness", context.facts());
}

} // namespace boldscope
