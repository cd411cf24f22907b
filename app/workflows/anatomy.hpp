#pragma once

#include "app/steps/normalise.hpp"
#include "app/workflows/prepared_runs.hpp"

namespace boldscope {

/// The part of an analysis that says where the runs lie in the subject's T1 and in the template.
struct Anatomy {
    std::optional<Node<T1Registration>> t1;             ///< It is there if a T1 was given.
    std::optional<Node<TemplateRegistration>> standard; ///< It is there if MNI space was needed, and could be tried.
    std::optional<Node<Normalisation>>
        normalisation; ///< It is there if maps were asked for there, and the fit was good.

    /// Returns the registrations that were made, in order.
    std::vector<const RegistrationCheck*> checks() const;
    /// Returns why the last of them cannot be used, or an empty string if it can. The maps then stay in the runs'
    /// space.
    std::string failure() const;
    /// Returns the registration to the T1 if there is a good one, and otherwise null.
    const T1Registration* goodT1() const { return t1 && (*t1)->check.good ? &**t1 : nullptr; }
};

/// Makes the registrations that the settings and the user's masks ask for, and cuts the runs' mask down to those masks.
/// Runs that are in MNI space already need none, unless there is a T1.
Anatomy registerAnatomy(Executor& executor, const Settings& settings, PreparedRuns& runs);

} // namespace boldscope
