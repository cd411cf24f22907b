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

Anatomy registerAnatomy(Executor& executor, const Settings& settings, const Node<AnalysisMask>& mask) {
    const HeaderForm form = settings.of<HeaderOptions>().form;
    const auto& toT1 = settings.of<RegisterT1>();
    const auto& toTemplate = settings.of<RegisterTemplate>();
    Anatomy anatomy;
    if (!toT1.file.empty()) anatomy.t1 = executor.make(toT1, mask, form);
    const bool canGoOn = anatomy.t1 ? (*anatomy.t1)->check.good : !mask->domain.geometry.space.isMni();
    if (toTemplate.space == MapSpace::Native || !canGoOn) return anatomy;
    const auto standard = executor.make(toTemplate, mask, anatomy.t1, toT1.start, form);
    anatomy.standard = standard;
    if (standard->check.good)
        anatomy.normalisation = executor.make(PlanNormalisation{}, mask.member(&AnalysisMask::domain), standard);
    return anatomy;
}

} // namespace boldscope
