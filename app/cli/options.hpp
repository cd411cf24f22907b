#pragma once

#include "app/analysis/parameters.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace boldscope {

/// The command-line options of the parameters that apply to any of `jobs`, with --settings.
class SettingsOptions {
public:
    SettingsOptions(CLI::App& command, const std::vector<Job>& jobs);
    /// Only these parameters.
    SettingsOptions(CLI::App& command, std::initializer_list<const char*> names);

    /// The saved settings if there are any, or else `defaults`, with what was typed on top.
    Settings settings(const Settings& defaults) const;
    bool given(const std::string& name) const { return values_->contains(name) && !values_->at(name).empty(); }
    const std::string& savedFile() const { return *savedFile_; }

private:
    void add(CLI::App& command, const Parameter& parameter);

    std::shared_ptr<std::map<std::string, Settings::List>> values_ =
        std::make_shared<std::map<std::string, Settings::List>>();
    std::shared_ptr<std::string> savedFile_ = std::make_shared<std::string>();
};

} // namespace boldscope
