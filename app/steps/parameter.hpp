#pragma once

#include "app/steps/settings.hpp"

#include <algorithm>
#include <functional>
#include <optional>

namespace boldscope {

/// Where the window and the command line's help show a parameter.
enum class Section { Data, Preprocess, Anatomy, Model, Contrast, Threshold, Transients, Compute };

struct Parameter;

/// Joins a parameter to the member of an options struct that holds its value. Text is parsed here, and nowhere else.
struct Field {
    enum class Kind { Text, List, Real, Whole };

    Kind kind = Kind::Text;
    bool mayBeUnset = false;
    std::vector<std::string> choices;
    std::function<Settings::List(const Settings&)> read;
    std::function<void(Settings&, const Settings::List&, const Parameter&)> write;
    std::function<void(const Settings& from, Settings& to)> copy;
};

/// One row of the table that options, widgets, analysis.json and validation are all made from.
struct Parameter {
    /// The values that a number may have, and the step of its control.
    struct Range {
        double least = 0;
        double most = 0;
        double step = 1;
    };

    std::string name;  ///< This is the option without its dashes, and the key in analysis.json.
    std::string label; ///< This is what the window calls it.
    Field field;
    Section section;
    std::string unit; ///< "FILE" marks a path.
    std::string help;
    Range range;

    /// Says whether its values are always paths.
    bool isFile() const { return unit == "FILE"; }
    /// Says whether a value is a path unless it is a number or one of the choices.
    bool mayBeFile() const { return unit.ends_with("|FILE"); }
    /// Says whether it can be given several times.
    bool isList() const { return field.kind == Field::Kind::List; }
    /// Returns its values as they would be typed on a command line. There are none where it is unset.
    Settings::List read(const Settings& settings) const { return field.read(settings); }
    /// Sets it from typed values. Throws an InputError for a value of the wrong kind, or one that is out of range.
    void write(Settings& settings, const Settings::List& values) const;
};

/// The parameters of a step or of a workflow.
using ParameterTable = std::vector<Parameter>;

/// Returns the rows of several tables, each name once.
ParameterTable joined(const std::vector<ParameterTable>& tables);
/// Returns the rows with these names.
ParameterTable only(ParameterTable table, std::initializer_list<const char*> names);

/// Returns the number that was typed for a parameter, or nothing for "auto" where it may be unset. Throws an InputError
/// if it is no number of the parameter's kind and range.
std::optional<double> numberFor(const Parameter& parameter, const std::string& text);
/// Returns the index of the choice that was typed, whatever its case and spaces. Throws an InputError if there is none.
std::size_t choiceFor(const Parameter& parameter, const std::string& text);
/// Returns the shortest text that reads back as the same number.
std::string numberText(double number);

/// Makes a field that holds one value of any type. `format` gives its text, which is empty if it is unset, and `parse`
/// takes that text and the Parameter.
template <class Options, class Value, class Format, class Parse>
Field customField(Value Options::* member, const Format& format, const Parse& parse) {
    return {
        .read =
            [=](const Settings& settings) {
                const std::string& text = format(settings.of<Options>().*member);
                return text.empty() ? Settings::List() : Settings::List{text};
            },
        .write =
            [=](Settings& settings, const Settings::List& values, const Parameter& parameter) {
                Value value = parse(values.empty() ? "" : values.back(), parameter);
                settings.edit<Options>().*member = std::move(value);
            },
        .copy = [=](const Settings& from, Settings& to) { to.edit<Options>().*member = from.of<Options>().*member; }};
}

/// Makes the field of a text.
template <class Options> Field fieldOf(std::string Options::* member) {
    return customField(member, std::identity(), [](const std::string& text, const Parameter&) { return text; });
}

/// Makes the field of a list of texts.
template <class Options> Field fieldOf(Settings::List Options::* member) {
    return {
        .kind = Field::Kind::List,
        .read = [=](const Settings& settings) { return settings.of<Options>().*member; },
        .write =
            [=](Settings& settings, const Settings::List& values, const Parameter& parameter) {
                settings.edit<Options>().*member = values;
                // An empty path is how a saved analysis, or a script, says that there is no file.
                if (parameter.isFile()) std::erase(settings.edit<Options>().*member, "");
            },
        .copy = [=](const Settings& from, Settings& to) { to.edit<Options>().*member = from.of<Options>().*member; }};
}

/// Makes the field of a number.
template <class Options, class Number>
    requires std::is_arithmetic_v<Number>
Field fieldOf(Number Options::* member) {
    Field field = customField(member, &numberText, [](const std::string& text, const Parameter& parameter) {
        return static_cast<Number>(numberFor(parameter, text).value_or(0));
    });
    field.kind = std::is_integral_v<Number> ? Field::Kind::Whole : Field::Kind::Real;
    return field;
}

/// Makes the field of a number that may be unset.
template <class Options, class Number> Field fieldOf(std::optional<Number> Options::* member) {
    Field field = customField(
        member, [](std::optional<Number> value) { return value ? numberText(*value) : ""; },
        [](const std::string& text, const Parameter& parameter) {
            const auto number = numberFor(parameter, text);
            return number ? std::optional(static_cast<Number>(*number)) : std::nullopt;
        });
    field.kind = std::is_integral_v<Number> ? Field::Kind::Whole : Field::Kind::Real;
    field.mayBeUnset = true;
    return field;
}

/// Makes the field of a choice, from the name and the value of each alternative.
template <class Options, class Value>
Field choiceOf(Value Options::* member,
               const std::vector<std::pair<std::string, std::type_identity_t<Value>>>& choices) {
    using Choice = std::pair<std::string, Value>;
    Field field = customField(
        member, [=](const Value& value) { return std::ranges::find(choices, value, &Choice::second)->first; },
        [=](const std::string& text, const Parameter& parameter) {
            return choices[choiceFor(parameter, text)].second;
        });
    for (const Choice& choice : choices) field.choices.push_back(choice.first);
    return field;
}

} // namespace boldscope
