#pragma once

#include "app/engine/fact.hpp"
#include "app/study/study.hpp"

namespace boldscope {

/// Finds the maps for a study's group tests in the participant level's output. Subjects who have left the data set are
/// left out, and they and those without results are noted. Throws an InputError that names every first level which is
/// stale or has failed, or two that were not made alike.
std::vector<GroupUnit> soundGroupUnits(const Path& dataset, const Path& derivatives, StudyFilter filter, Facts& facts);

} // namespace boldscope
