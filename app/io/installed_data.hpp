#pragma once

#include "app/io/text.hpp"

namespace boldscope {

/// Returns one of the program's own data files, which lie in share/boldscope beside its bin. Throws an InputError if it
/// is missing.
Path installedFile(const std::string& name);
/// Returns a file of the package mricron-data. Throws an InputError if it is missing.
Path mricronFile(const std::string& name);

} // namespace boldscope
