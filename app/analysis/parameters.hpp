#pragma once

#include "app/analysis/settings.hpp"

#include <variant>

namespace boldscope {

/// The steps of the pipeline, in the order in which they run.
enum class Stage {
    Load,
    Motion,
    Scans,
    Design,
    Model,
    Resample,
    Mask,
    Smooth,
    Fit,
    Contrast,
    Register,
    Transients,
    Smoothness,
    Permute,
    Threshold
};
const char* nameOf(Stage stage);

/// Where the window shows a parameter.
enum class Section { Data, Preprocess, Anatomy, Model, Contrast, Threshold, Transients, Compute };

/// One row of the table behind options, widgets, analysis.json and validation.
struct Parameter {
    using Field = std::variant<std::string Settings::*, Settings::List Settings::*, double Settings::*, int Settings::*,
                               std::optional<double> Settings::*, std::optional<int> Settings::*>;
    struct Range {
        double least = 0;
        double most = 0;
        double step = 1;
    };

    std::string name;
    std::string label;
    Field field;
    Section section;
    Stage stage; ///< the first that it can change
    std::vector<Job> jobs;
    std::string unit; ///< FILE marks a path
    std::string help;
    Range range;
    std::vector<std::string> choices;

    bool isFile() const { return unit == "FILE"; }
    bool isList() const { return std::holds_alternative<Settings::List Settings::*>(field); }
    bool appliesTo(Job job) const { return std::ranges::count(jobs, job) > 0; }
    /// As typed on a command line. Empty where it is unset.
    Settings::List read(const Settings& settings) const;
    /// Refuses a value of the wrong kind or out of range.
    void write(Settings& settings, const Settings::List& values) const;
};

const std::vector<Parameter>& parameters();
const Parameter& parameterNamed(const std::string& name);

/// The first stage that going from one to the other can change, if any.
std::optional<Stage> firstChange(const Settings& from, const Settings& to);
/// A shell command that runs the analysis.
std::string commandLineOf(const Settings& settings, const std::string& outputFolder);

} // namespace boldscope
