#include "app/workflows/anatomy.hpp"

#include "app/steps/load.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

RegistrationCheck checkAgainst(const Template& standard, Link link, const Match& match, PlacedImage moved) {
    const Mapping same(standard.brain->geometry.space);
    return {.link = link,
            .match = match,
            .moved = std::move(moved),
            .target = {standard.brain, same},
            .whiteMatter = {standard.white, same},
            .brain = standard.mask->bounds()};
}

RegistrationCheck checkOfRuns(const AnalysisMask& mask, const SubjectT1& subject, const T1Registration& registration) {
    const Mapping toT1 = registration.t1ToRun.inverse();
    RegistrationCheck check{.link = Link::RunToT1,
                            .match = registration.match,
                            .moved = {mask.mean, Mapping(toT1.from())},
                            .target = {subject.image(), toT1},
                            .brain = mask.domain.bounds()};
    if (const auto& tissues = subject.tissues)
        check.whiteMatter = {{tissues->value(), &(*tissues)->of(Tissue::White)}, toT1};
    return check;
}

} // namespace

RegistrationCheck SubjectT1::check() const {
    return checkAgainst(*standard, Link::T1ToTemplate, fit->match, {image(), fromTemplate()});
}

SubjectT1 normaliseT1(Executor& executor, const Settings& settings, const Node<T1>& t1) {
    const HeaderForm form = settings.of<HeaderOptions>().form;
    SubjectT1 subject{.t1 = t1,
                      .brain = executor.make(ExtractBrain{}, t1),
                      .standard = executor.make(settings.of<ReadTemplate>(), form)};
    if (const auto& lesion = settings.of<ReadLesion>(); !lesion.file.empty())
        subject.lesion = executor.make(lesion, subject.brain, form);
    subject.fit = executor.make(NormaliseT1{}, subject.brain, subject.standard, subject.lesion);
    if (subject.fit->match.flaw == Flaw::None)
        subject.tissues = executor.make(SegmentT1{}, subject.brain, subject.standard, subject.fit, subject.lesion);
    return subject;
}

const RegistrationCheck* Anatomy::failed() const {
    const auto found = std::ranges::find_if(checks, [this](const RegistrationCheck& check) {
        return !check.isGood() && (needsTemplate || check.link == Link::RunToT1);
    });
    return found != checks.end() ? &*found : nullptr;
}

Anatomy registerAnatomy(Executor& executor, const Settings& settings, PreparedRuns& runs) {
    Node<AnalysisMask>& mask = runs.mask;
    const SortedMasks& users = runs.usersMasks;
    const HeaderForm form = settings.of<HeaderOptions>().form;
    const auto& toT1 = settings.of<RegisterT1>();
    const auto& output = settings.of<OutputSpace>();
    const bool hasT1 = !settings.of<ReadT1>().file.empty();
    if (!hasT1 && !settings.of<ReadLesion>().file.empty())
        throw InputError("--lesion is a mask on the subject's T1; give that with --anat", "anat");
    const bool normalises = output.space == MapSpace::Mni;
    Anatomy anatomy{.needsTemplate = normalises || !users.inTemplate.files.empty()};
    if (hasT1) {
        requireRegistrable(*mask->mean, "anat");
        const SubjectT1& subject =
            anatomy.subject.emplace(normaliseT1(executor, settings, executor.make(settings.of<ReadT1>(), form)));
        const auto& registration = anatomy.t1.emplace(executor.make(toT1, mask, subject.brain));
        anatomy.standard = subject.standard;
        anatomy.checks = {checkOfRuns(*mask, subject, *registration), subject.check()};
        if (std::ranges::all_of(anatomy.checks, &RegistrationCheck::isGood))
            anatomy.inTemplate = executor.make(JoinThroughT1{}, registration, subject.standard, subject.fit);
    } else if (anatomy.needsTemplate && !mask->domain.geometry.space.isMni()) {
        requireRegistrable(*mask->mean, "space");
        const auto& standard = anatomy.standard.emplace(executor.make(settings.of<ReadTemplate>(), form));
        const auto found = executor.make(NormaliseMean{toT1.start}, mask, standard);
        anatomy.checks = {
            checkAgainst(*standard, Link::RunToTemplate, found->match, {mask->mean, found->templateToRun})};
        if (anatomy.checks[0].isGood()) anatomy.inTemplate = found;
    }
    for (const RegistrationCheck& check : anatomy.checks) {
        Fact fact = factOf(check.link, check.match);
        if (!anatomy.needsTemplate && check.link == Link::T1ToTemplate) fact.urgency = Urgency::Note;
        executor.note(fact);
    }
    if (users.anyElsewhere()) {
        if (anatomy.failed() != nullptr) throw InputError(anatomy.failure(), "anat-start");
        mask = executor.make(ApplyMappedMasks{.inT1 = users.inT1, .inTemplate = users.inTemplate, .form = form}, mask,
                             anatomy.t1, anatomy.inTemplate);
    }
    if (normalises && anatomy.standard && anatomy.inTemplate) {
        anatomy.normalisation = executor.make(PlanNormalisation{output.spacingMm}, mask.member(&AnalysisMask::domain),
                                              *anatomy.standard, *anatomy.inTemplate);
    }
    return anatomy;
}

} // namespace boldscope
