#pragma once

#include <memory>

namespace boldscope {

/// A value that no longer changes, so that any number of owners and threads can use it.
template <class T> using Shared = std::shared_ptr<const T>;

} // namespace boldscope
