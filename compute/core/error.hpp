#pragma once

#include "compute/core/device_error.hpp"

#include <fmt/core.h>
#include <stdexcept>
#include <string>

namespace boldscope {

/// The user's files or settings are at fault. `parameter` names the setting that cures it, where one does.
class InputError : public std::runtime_error {
public:
    explicit InputError(const std::string& message, std::string parameter = {})
        : std::runtime_error(message), parameter_(std::move(parameter)) {}
    const std::string& parameter() const { return parameter_; }

private:
    std::string parameter_;
};

/// The work was asked to stop, and has.
class Cancelled : public std::runtime_error {
public:
    Cancelled() : std::runtime_error("cancelled") {}
};

/// Throws an InputError with a formatted message.
template <class... Values> [[noreturn]] void refuse(fmt::format_string<Values...> message, Values&&... values) {
    throw InputError(fmt::format(message, std::forward<Values>(values)...));
}

/// Runs `work`, and ties any input error that rises from it to `parameter`, unless it already names one.
template <class Work> auto withParameter(const std::string& parameter, Work&& work) {
    try {
        return work();
    } catch (const InputError& error) {
        throw InputError(error.what(), error.parameter().empty() ? parameter : error.parameter());
    }
}

/// Runs `work`, and puts `subject` (usually a file) in front of any input error that rises from it.
template <class Work> auto withSubject(const std::string& subject, Work&& work) {
    try {
        return work();
    } catch (const InputError& error) {
        throw InputError(subject + ": " + error.what(), error.parameter());
    }
}

} // namespace boldscope
