#pragma once

#include "app/workflows/workflow.hpp"

namespace boldscope {

/// Returns every workflow, in the order of the command line's help.
const std::vector<const Workflow*>& workflows();
/// Returns the workflow that the settings name. Throws an InputError if there is none.
const Workflow& workflowOf(const Settings& settings);
/// Runs the workflow that a request's settings name.
Shared<Analysis> analyse(Executor& executor, const Request& request, const Monitor& monitor = {});

/// Returns the parameters of all workflows, each once, by section.
const ParameterTable& parameters();
/// Returns one of them. Throws an InputError if there is none of that name.
const Parameter& parameterNamed(const std::string& name);

/// Calls `visit` with each path that the settings' workflow is given, and takes over any change that it makes.
void forEachPath(Settings& settings, const std::function<void(std::string&)>& visit);
/// Returns the settings with all those paths made absolute.
Settings withAbsolutePaths(Settings settings);
/// Returns a shell command that runs the analysis.
std::string commandLineOf(const Settings& settings, const std::string& outputFolder);

} // namespace boldscope
