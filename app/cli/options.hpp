#pragma once

#include "app/workflows/catalogue.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace boldscope {

/// Adds parameters to a command as options, and turns what was typed for them into settings.
class SettingsOptions {
public:
    /// Adds the parameters of these workflows, and --settings.
    SettingsOptions(CLI::App& command, const std::vector<const Workflow*>& workflows);
    /// Adds only the parameters of these names.
    SettingsOptions(CLI::App& command, std::initializer_list<const char*> names);

    /// Returns the saved settings if there are any, or else `defaults`, with what was typed on top. Throws an
    /// InputError for a value that its parameter refuses.
    Settings settings(const Settings& defaults) const;
    /// Says whether an option was typed.
    bool given(const std::string& name) const { return values_->contains(name) && !values_->at(name).empty(); }
    /// Returns what --settings was given, or an empty string.
    const std::string& savedFile() const { return *savedFile_; }

private:
    void add(CLI::App& command, const Parameter& parameter);

    std::shared_ptr<std::map<std::string, Settings::List>> values_ =
        std::make_shared<std::map<std::string, Settings::List>>();
    std::shared_ptr<std::string> savedFile_ = std::make_shared<std::string>();
};

} // namespace boldscope
