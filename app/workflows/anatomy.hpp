#pragma once

#include "app/steps/normalise.hpp"
#include "app/steps/registration_check.hpp"
#include "app/workflows/prepared_runs.hpp"

namespace boldscope {

/// A subject's T1, and all that is made of it without a run.
struct SubjectT1 {
    Node<T1> t1;
    Node<ExtractedBrain> brain;
    Node<Template> standard;
    std::optional<Node<Image>> lesion;
    Node<TemplateFit> fit;
    std::optional<Node<Tissues>> tissues; ///< They are there if the fit is good.

    /// Returns the mapping from the template to the T1.
    Mapping fromTemplate() const { return {standard->brain->geometry.space, t1->image.geometry.space, fit->route()}; }
    /// Returns the T1's image.
    Shared<Image> image() const { return {t1.value(), &t1->image}; }
    /// Returns the check of its fit to the template.
    RegistrationCheck check() const;
};

/// Takes the steps that need only the T1 in this file. `t1` has been read from it.
SubjectT1 normaliseT1(Executor& executor, const Settings& settings, const Node<T1>& t1);

/// The part of an analysis that says where the subject's images lie in each other and in the template.
struct Anatomy {
    std::optional<SubjectT1> subject;       ///< It is there if a T1 was given.
    std::optional<Node<T1Registration>> t1; ///< It is there if there are runs as well.
    /// It is there if there is a template, which there is with a T1, and where maps or masks are in its space.
    std::optional<Node<Template>> standard;
    std::optional<Node<TemplateRegistration>> inTemplate; ///< It is there if the runs' place in that is known.
    std::optional<Node<Normalisation>> normalisation;     ///< It is there if maps are made there.
    std::vector<RegistrationCheck> checks;                ///< They are in the order of the way to the template.
    bool needsTemplate = false;                           ///< If not, the template only serves to name regions.

    /// Returns the first registration that is needed and cannot be used, or null. Maps then stay in the runs' space.
    const RegistrationCheck* failed() const;
    /// Returns why that cannot be used, or an empty string.
    std::string failure() const { return failed() != nullptr ? failureOf(failed()->link, failed()->match) : ""; }
    /// Returns the registration to the T1 if there is a good one, and otherwise null.
    const T1Registration* goodT1() const { return t1 && (*t1)->match.flaw == Flaw::None ? &**t1 : nullptr; }
};

/// Makes the registrations that the settings and the user's masks ask for, and cuts the runs' mask down to those masks.
/// Runs that are in MNI space already need none, unless there is a T1.
Anatomy registerAnatomy(Executor& executor, const Settings& settings, PreparedRuns& runs);

} // namespace boldscope
