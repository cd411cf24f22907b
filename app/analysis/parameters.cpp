#include "app/analysis/parameters.hpp"

#include "app/io/text.hpp"
#include "compute/core/error.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

using List = Settings::List;

List textsOf(const List& values) { return values; }
List textsOf(const std::string& value) { return value.empty() ? List{} : List{value}; }
List textsOf(double value) { return {fmt::to_string(value)}; }
template <class T> List textsOf(const std::optional<T>& value) {
    return value ? textsOf(static_cast<double>(*value)) : List{};
}

void assign(const Parameter& parameter, std::string& target, const std::string& text) {
    if (parameter.choices.empty()) {
        target = text;
        return;
    }
    const auto choice = std::ranges::find(parameter.choices, lowered(boost::replace_all_copy(text, " ", "")), lowered);
    if (choice == parameter.choices.end()) refuse("'{}' is not one of {}", text, fmt::join(parameter.choices, ", "));
    target = *choice;
}

template <class Number>
requires std::is_arithmetic_v<Number>
void assign(const Parameter& parameter, Number& target, const std::string& text) {
    const auto value = parseNumber(trimmed(text));
    if (!value || *value < parameter.range.least || *value > parameter.range.most ||
        static_cast<Number>(*value) != *value) {
        refuse("'{}' is not a {}number from {:.10g} to {:.10g}{}", text, std::is_integral_v<Number> ? "whole " : "",
               parameter.range.least, parameter.range.most, parameter.unit == "s" ? " seconds" : "");
    }
    target = static_cast<Number>(*value);
}

template <class Number>
void assign(const Parameter& parameter, std::optional<Number>& target, const std::string& text) {
    Number value{};
    const bool unset = text.empty() || lowered(text) == "auto";
    if (!unset) assign(parameter, value, text);
    target = unset ? std::nullopt : std::optional(value);
}

std::string shellWord(const std::string& word) {
    const bool plain = !word.empty() && word.find_first_not_of(
                                            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/=") ==
                                            std::string::npos;
    return plain ? word : "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

} // namespace

const char* nameOf(Stage stage) {
    constexpr std::array names{"load",     "realign",    "scans",      "design",  "model",
                               "resample", "mask",       "smooth",     "fit",     "contrast",
                               "register", "transients", "smoothness", "permute", "threshold"};
    return names.at(static_cast<std::size_t>(stage));
}

List Parameter::read(const Settings& settings) const {
    return std::visit([&](auto member) { return textsOf(settings.*member); }, field);
}

void Parameter::write(Settings& settings, const List& values) const {
    const auto store = [&]<class T>(T Settings::*member) {
        if constexpr (std::is_same_v<T, List>) settings.*member = values;
        else assign(*this, settings.*member, values.empty() ? "" : values.back());
    };
    concerning(name, [&] { about("--" + name, [&] { std::visit(store, field); }); });
}

const Parameter& parameterNamed(const std::string& name) {
    const auto found = std::ranges::find(parameters(), name, &Parameter::name);
    if (found == parameters().end()) refuse("there is no setting '{}'", name);
    return *found;
}

std::optional<Stage> firstChange(const Settings& from, const Settings& to) {
    if (from.job != to.job || from.inputs != to.inputs) return Stage::Load;
    std::optional<Stage> first;
    for (const Parameter& parameter : parameters()) {
        if (parameter.read(from) != parameter.read(to))
            first = std::min(first.value_or(parameter.stage), parameter.stage);
    }
    // A threshold's level only picks from a null distribution, but its method decides which is drawn.
    const auto method = [](const Settings& settings) {
        return settings.threshold.substr(0, settings.threshold.find(':'));
    };
    return first == Stage::Threshold && method(from) != method(to) ? Stage::Smoothness : first;
}

std::string commandLineOf(const Settings& settings, const std::string& outputFolder) {
    List words{"boldscope-cli", commandNames.at(static_cast<std::size_t>(settings.job))};
    for (const std::string& input : settings.inputs)
        words.push_back(shellWord(input.starts_with('-') ? "./" + input : input));
    for (const Parameter& parameter : parameters()) {
        if (!parameter.appliesTo(settings.job) || parameter.read(settings) == parameter.read({})) continue;
        for (const std::string& value : parameter.read(settings)) {
            words.push_back("--" + parameter.name + (value.starts_with('-') ? "=" : " ") + shellWord(value));
        }
    }
    return fmt::format("{} --out {}", fmt::join(words, " "), shellWord(outputFolder));
}

} // namespace boldscope
