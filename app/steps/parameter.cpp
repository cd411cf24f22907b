#include "app/steps/parameter.hpp"

#include "app/io/text.hpp"
#include "compute/core/error.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {

void Parameter::write(Settings& settings, const Settings::List& values) const {
    withParameter(name, [&] { withSubject("--" + name, [&] { field.write(settings, values, *this); }); });
}

ParameterTable joined(const std::vector<ParameterTable>& tables) {
    ParameterTable all;
    for (const ParameterTable& table : tables) {
        for (const Parameter& row : table) {
            if (std::ranges::count(all, row.name, &Parameter::name) == 0) all.push_back(row);
        }
    }
    return all;
}

ParameterTable only(ParameterTable table, std::initializer_list<const char*> names) {
    std::erase_if(table, [&](const Parameter& row) { return std::ranges::count(names, row.name) == 0; });
    return table;
}

std::optional<double> numberFor(const Parameter& parameter, const std::string& text) {
    if (parameter.field.mayBeUnset && (text.empty() || lowered(text) == "auto")) return std::nullopt;
    const bool whole = parameter.field.kind == Field::Kind::Whole;
    const auto value = parseNumber(trimmed(text));
    if (!value || *value < parameter.range.least || *value > parameter.range.most ||
        (whole && *value != std::floor(*value))) {
        refuse("'{}' is not a {}number from {:.10g} to {:.10g}{}", text, whole ? "whole " : "", parameter.range.least,
               parameter.range.most, parameter.unit == "s" ? " seconds" : "");
    }
    return value;
}

std::size_t choiceFor(const Parameter& parameter, const std::string& text) {
    const auto& choices = parameter.field.choices;
    const auto choice = std::ranges::find(choices, lowered(boost::replace_all_copy(text, " ", "")), lowered);
    if (choice == choices.end()) refuse("'{}' is not one of {}", text, fmt::join(choices, ", "));
    return choice - choices.begin();
}

std::string numberText(double number) { return fmt::to_string(number); }

} // namespace boldscope
