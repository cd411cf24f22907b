#pragma once

#include <stdexcept>

namespace boldscope {

class DeviceError : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

class DeviceMemoryError : public DeviceError {
    using DeviceError::DeviceError;
};

} // namespace boldscope
