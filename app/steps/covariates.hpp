#pragma once

#include "app/io/table.hpp"
#include "app/steps/design_group.hpp"

namespace boldscope {

/// Says whether a column's name shows that it identifies subjects.
bool namesSubjects(const std::string& column);

/// Notes that something goes by the maps' order. A shell sorts 10 before 2, which a table seldom does.
Fact noteOnOrder(const Run& maps, const std::string& what);

/// Adds the covariates and blocks that a step asks for to a group's design. Throws an InputError if the table's rows
/// cannot be matched to the maps, or if a column is neither numbers nor categories.
void addCovariates(Designs& designs, const DesignGroup& step, const Run& maps, const Table& table, Facts& facts);

} // namespace boldscope
