#include "app/steps/normalise.hpp"

#include "compute/core/error.hpp"

namespace boldscope {

ParameterTable RegisterTemplate::table() {
    return {{.name = "space",
             .label = "Space",
             .field = choiceOf(&RegisterTemplate::space, {{"native", MapSpace::Native}, {"mni", MapSpace::Mni}}),
             .section = Section::Anatomy,
             .help = "mni resamples the estimates to the template by an affine registration, and tests there."},
            {.name = "template",
             .label = "Template",
             .field = fieldOf(&RegisterTemplate::file),
             .section = Section::Anatomy,
             .unit = "FILE",
             .help = "A T1 template of the brain alone, in MNI space. Unset: mricron-data's."},
            {.name = "resolution",
             .label = "Resolution",
             .field = fieldOf(&RegisterTemplate::spacingMm),
             .section = Section::Anatomy,
             .unit = "mm",
             .help = "Voxel size in MNI space.",
             .range = {1, 8, 0.5}}};
}

TemplateRegistration RegisterTemplate::operator()(StepContext& context, const AnalysisMask& mask,
                                                  const T1Registration* t1, const std::optional<Nudge>& start,
                                                  HeaderForm form) const {
    const bool fromT1 = t1 != nullptr;
    if (!fromT1) requireRegistrable(*mask.mean, "space");
    Sources& sources = context.sources();
    const auto readGiven = [&] { return std::make_shared<const Image>(readStandardImage(sources, file, form)); };
    const auto brain = file.empty() ? standardBrain(sources) : withParameter("template", readGiven);
    // Without its scalp, the template's edge could settle on a T1's skin.
    const auto head = file.empty() ? standardHead(sources) : brain;
    const Domain inBrain = file.empty() ? *standardBrainMask(sources) : templateMask(*brain, standardSpacingMm);
    Domain target = spacingMm == standardSpacingMm ? inBrain : templateMask(*brain, spacingMm);

    const Image& subject = fromT1 ? *t1->t1 : *mask.mean;
    Coregistration options{.affine = true, .ignorePolarity = !fromT1};
    if (start && !fromT1) options.start = start->about(target.geometry.centre());
    const Alignment found = coregister(context.backend(), fromT1 ? *head : *brain, inBrain, subject, options);
    const Mapping toSubject(target.geometry.space, subject.geometry.space, found.transform);
    RegistrationCheck check{.title = fromT1 ? "T1 to template" : "Run to template",
                            .target = head,
                            .moved = std::make_shared<const Image>(subject.placedBy(toSubject.inverse())),
                            .brain = target.bounds()};
    check.judge(found, options, context.facts());
    return {
        .templateToRun = fromT1 ? toSubject.then(t1->t1ToRun) : toSubject, .brain = std::move(target), .check = check};
}

Normalisation PlanNormalisation::operator()(StepContext& /*context*/, const Domain& mask,
                                            const TemplateRegistration& registration) const {
    return {mask, registration.brain, registration.templateToRun};
}

StatMap NormaliseMap::operator()(StepContext& context, const StatMap& map, const std::vector<RunFit>& fits,
                                 const Normalisation& normalisation) const {
    return normalisation.resample(context.backend(), map, contrast.noiseIn(context.backend(), fits).residuals);
}

} // namespace boldscope
