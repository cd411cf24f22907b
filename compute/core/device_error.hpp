#pragma once

#include <stdexcept>

namespace boldscope {

/// The GPU is missing or has failed.
class DeviceError : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The GPU has too little memory for the work.
class DeviceMemoryError : public DeviceError {
    using DeviceError::DeviceError;
};

/// The host has too little memory for the work.
class HostMemoryError : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace boldscope
