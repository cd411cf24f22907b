#include "app/workflows/anatomy.hpp"

#include "app/steps/load.hpp"

namespace boldscope {

std::vector<const RegistrationCheck*> Anatomy::checks() const {
    std::vector<const RegistrationCheck*> all;
    if (t1) all.push_back(&(*t1)->check);
    if (standard) all.push_back(&(*standard)->check);
    return all;
}

std::string Anatomy::failure() const {
    const auto all = checks();
    return all.empty() || all.back()->good ? "" : all.back()->failure();
}

Anatomy registerAnatomy(Executor& executor, const Settings& settings, PreparedRuns& runs) {
    Node<AnalysisMask>& mask = runs.mask;
    const SortedMasks& users = runs.usersMasks;
    const HeaderForm form = settings.of<HeaderOptions>().form;
    const auto& toT1 = settings.of<RegisterT1>();
    const auto& toTemplate = settings.of<RegisterTemplate>();
    Anatomy anatomy;
    if (!toT1.file.empty()) anatomy.t1 = executor.make(toT1, mask, form);
    const bool canGoOn = anatomy.t1 ? (*anatomy.t1)->check.good : !mask->domain.geometry.space.isMni();
    const bool normalises = toTemplate.space == MapSpace::Mni;
    if (canGoOn && (normalises || !users.inTemplate.files.empty()))
        anatomy.standard = executor.make(toTemplate, mask, anatomy.t1, toT1.start, form);
    if (users.anyElsewhere()) {
        mask = executor.make(ApplyMappedMasks{.inT1 = users.inT1, .inTemplate = users.inTemplate, .form = form}, mask,
                             anatomy.t1, anatomy.standard);
    }
    if (normalises && anatomy.standard && (*anatomy.standard)->check.good)
        anatomy.normalisation =
            executor.make(PlanNormalisation{}, mask.member(&AnalysisMask::domain), *anatomy.standard);
    return anatomy;
}

} // namespace boldscope
