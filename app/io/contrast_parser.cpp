#include "app/io/contrast_parser.hpp"

#include "app/io/text.hpp"
#include "compute/core/error.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace boldscope {
namespace {

constexpr std::string_view operators = "+-*/();";
constexpr int deepestBrackets = 32;

/// Values are weights on the columns, and then a plain number.
class SumParser {
public:
    SumParser(std::string text, const std::vector<std::string>& columns)
        : text_(std::move(text)), columns_(columns), count_(std::ssize(columns)) {}

    std::vector<Vector> rows() {
        std::vector<Vector> result;
        do {
            const Vector row = sum(0);
            if (row[count_] != 0 || !row.allFinite()) refuse("each term needs a column's name, and a finite weight");
            result.emplace_back(row.head(count_));
        } while (take(';') && !atEnd());
        if (!atEnd()) refuse("'{}' is not understood", text_.substr(at_));
        return result;
    }

private:
    bool atEnd() {
        at_ = std::min(text_.find_first_not_of(' ', at_), text_.size());
        return at_ == text_.size();
    }
    bool take(char symbol) {
        const bool found = !atEnd() && text_[at_] == symbol;
        at_ += found ? 1 : 0;
        return found;
    }
    bool isNumber(const Vector& value) const { return value.head(count_).isZero(0); }

    Vector sum(int depth) {
        Vector total = Vector::Zero(count_ + 1);
        for (bool first = true;; first = false) {
            const bool minus = take('-');
            if (!minus && !take('+') && !first) return total;
            total += (minus ? -1 : 1) * product(depth);
        }
    }

    Vector product(int depth) {
        Vector value = factor(depth, false);
        while (true) {
            const bool divide = take('/');
            if (!divide && !take('*')) return value;
            const Vector other = factor(depth, divide || !isNumber(value));
            if (isNumber(other)) value *= divide ? 1 / other[count_] : other[count_];
            else if (isNumber(value) && !divide) value = value[count_] * other;
            else refuse("columns can only be multiplied or divided by numbers");
        }
    }

    Vector factor(int depth, bool preferNumber) {
        if (depth > deepestBrackets) refuse("it is nested too deeply");
        if (atEnd()) refuse("it ends where a name is expected");
        if (take('"')) {
            const std::size_t end = text_.find('"', at_);
            const auto column = std::ranges::find(columns_, text_.substr(at_, end - at_));
            if (end == std::string::npos || column == columns_.end()) refuseName(text_.substr(at_, end - at_));
            at_ = end + 1;
            return Vector::Unit(count_ + 1, column - columns_.begin());
        }
        double number = 0;
        const std::size_t numberEnd =
            std::from_chars(text_.data() + at_, text_.data() + text_.size(), number).ptr - text_.data();
        const bool weighs = numberEnd > at_ && endsTerm(numberEnd) && (preferNumber || symbolAt(numberEnd) == '*');
        if (const auto names = namesAt(at_); !names.empty() && !weighs) return takeName(names);
        if (numberEnd > at_ && endsTerm(numberEnd)) {
            at_ = numberEnd;
            return number * Vector::Unit(count_ + 1, count_);
        }
        if (take('-')) return -factor(depth + 1, preferNumber);
        if (!take('(')) refuseName(trimmed(text_.substr(at_, text_.find_first_of(operators, at_ + 1) - at_)));
        Vector inner = sum(depth + 1);
        if (!take(')')) refuse("a bracket is not closed");
        return inner;
    }

    char symbolAt(std::size_t place) const {
        const std::size_t next = text_.find_first_not_of(' ', place);
        return next == std::string::npos ? ';' : text_[next];
    }
    bool endsTerm(std::size_t place) const { return operators.find(symbolAt(place)) != std::string_view::npos; }

    /// The columns whose whole name stands here, longest first. Case counts only if it has to.
    std::vector<Index> namesAt(std::size_t place) const {
        std::vector<Index> found;
        for (const bool exactly : {true, false}) {
            for (Index column = 0; column < count_; ++column) {
                const std::string& name = columns_[column];
                const std::string typed = text_.substr(place, name.size());
                if (!name.empty() && (exactly ? typed == name : lowered(typed) == lowered(name)) &&
                    endsTerm(place + name.size()))
                    found.push_back(column);
            }
            if (!found.empty()) break;
        }
        std::ranges::stable_sort(found, std::greater<>(), [&](Index column) { return columns_[column].size(); });
        return found;
    }

    Vector takeName(const std::vector<Index>& names) {
        for (std::size_t i = 1; i < names.size(); ++i) {
            const std::size_t symbol = text_.find_first_not_of(' ', at_ + columns_[names[i]].size());
            const std::size_t rest = symbol == std::string::npos ? symbol : text_.find_first_not_of(' ', symbol + 1);
            if (rest != std::string::npos && !namesAt(rest).empty()) {
                refuse("'{}' may be one column or a sum; put each name in double quotes", columns_[names[0]]);
            }
        }
        at_ += columns_[names[0]].size();
        return Vector::Unit(count_ + 1, names[0]);
    }

    [[noreturn]] void refuseName(const std::string& name) const {
        constexpr Index listed = 30;
        refuse("'{}' is not in the design, which has {}{}", name,
               fmt::join(columns_.begin(), columns_.begin() + std::min(count_, listed), ", "),
               count_ > listed ? ", …" : "");
    }

    std::string text_;
    const std::vector<std::string>& columns_;
    Index count_;
    std::size_t at_ = 0;
};

} // namespace

Contrast contrastOf(const std::string& name, bool isF, const Matrix& weights, const std::vector<std::string>& columns) {
    Contrast contrast{.name = name, .isF = isF};
    std::vector<Index> used;
    for (Index column = 0; column < weights.cols(); ++column) {
        if (weights.col(column).isZero(0)) continue;
        used.push_back(column);
        contrast.columns.push_back(columns[column]);
    }
    contrast.rows = weights(Eigen::all, used);
    return contrast;
}

Contrast parseContrast(const std::string& text, const std::vector<std::string>& columns, bool isF) {
    const std::size_t equals = text.find('=') < text.find('"') ? text.find('=') : std::string::npos;
    const std::string name = trimmed(text.substr(0, equals));
    const auto parse = [&] {
        if (name.empty()) refuse("it has no name");
        auto rows = SumParser(boost::replace_all_copy(
                                  composed(equals == std::string::npos ? text : text.substr(equals + 1)), "−", "-"),
                              columns)
                        .rows();
        if (rows.size() > 1 && !isF) refuse("a t contrast has one row; use --f-contrast for several");
        return rows;
    };
    const auto rows = withParameter(isF ? "f-contrast" : "contrast",
                                    [&] { return withSubject(fmt::format("contrast '{}'", text), parse); });
    Matrix weights(rows.size(), columns.size());
    for (Index row = 0; row < weights.rows(); ++row) weights.row(row) = rows[row];
    return contrastOf(name, isF, weights, columns);
}

std::vector<std::string> fileLabels(const std::vector<std::string>& names) {
    constexpr std::size_t longest = 64;
    std::vector<std::string> labels;
    std::set<std::string> taken;
    for (const std::string& name : names) {
        std::string base;
        for (const char letter : name) {
            const auto code = static_cast<unsigned char>(letter);
            if (base.size() >= longest && (code & 0xC0U) != 0x80U) break; // never inside a UTF-8 character
            base += code >= 0x80 || std::isalnum(code) != 0 || letter == '-' || letter == '+' ? letter : '_';
        }
        std::string label = base;
        for (int copy = 2; !taken.insert(lowered(label)).second; ++copy) label = fmt::format("{}_{}", base, copy);
        labels.push_back(label);
    }
    return labels;
}

} // namespace boldscope
