#include "app/steps/normalise.hpp"

namespace boldscope {

ParameterTable OutputSpace::table() {
    return {{.name = "space",
             .label = "Space",
             .field = choiceOf(&OutputSpace::space, {{"native", MapSpace::Native}, {"mni", MapSpace::Mni}}),
             .section = Section::Anatomy,
             .help = "mni resamples the estimates to the template by a nonlinear registration, and tests there."},
            {.name = "resolution",
             .label = "Resolution",
             .field = fieldOf(&OutputSpace::spacingMm),
             .section = Section::Anatomy,
             .unit = "mm",
             .help = "Voxel size in MNI space.",
             .range = {1, 8, 0.5}}};
}

TemplateRegistration JoinThroughT1::operator()(StepContext& /*context*/, const T1Registration& t1,
                                               const Template& standard, const TemplateFit& fit) const {
    return {.templateToRun = Mapping(standard.brain->geometry.space, t1.t1ToRun.from(), fit.route()).then(t1.t1ToRun),
            .match = fit.match};
}

TemplateRegistration NormaliseMean::operator()(StepContext& context, const AnalysisMask& mask,
                                               const Template& standard) const {
    const auto from =
        start.transform([&](const Nudge& nudge) { return nudge.about(standard.mask->geometry.centre()); });
    const TemplateFit fit = fitMeanToTemplate(context.backend(), *standard.brain, *standard.mask, *mask.mean, from);
    return {.templateToRun = {standard.brain->geometry.space, mask.mean->geometry.space, fit.route()},
            .match = fit.match};
}

Normalisation PlanNormalisation::operator()(StepContext& /*context*/, const Domain& mask, const Template& standard,
                                            const TemplateRegistration& registration) const {
    return {mask, spacingMm == standardSpacingMm ? *standard.mask : templateMask(*standard.brain, spacingMm),
            registration.templateToRun};
}

StatMap NormaliseMap::operator()(StepContext& context, const StatMap& map, const std::vector<RunFit>& fits,
                                 const Normalisation& normalisation) const {
    return normalisation.resample(context.backend(), map, contrast.noiseIn(context.backend(), fits).residuals);
}

} // namespace boldscope
