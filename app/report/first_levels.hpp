#pragma once

#include "app/engine/fact.hpp"
#include "app/study/study.hpp"

namespace boldscope {

/// A first level's folder has a file of this name, with the message, while its latest attempt has failed.
inline constexpr const char* failureName = "failed.txt";

/// Finds the maps for a study's group tests in the participant level's output. Subjects who have left the data set are
/// left out, and they and those without results are noted. Throws an InputError that names every first level which is
/// stale or has failed, or two that were not made alike.
std::vector<GroupUnit> soundGroupUnits(const Path& dataset, const Path& derivatives, StudyFilter filter, Facts& facts);

} // namespace boldscope
