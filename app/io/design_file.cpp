#include "app/io/design_file.hpp"

#include "app/io/neighbours.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

/// The numbers after /Matrix in one of FSL's files.
Matrix fslMatrix(const std::string& text) {
    const Table table = parseTable(text.substr(text.find("/Matrix") + std::string_view("/Matrix").size()));
    Matrix matrix(table.size(), table.width());
    for (Index column = 0; column < matrix.cols(); ++column) matrix.col(column) = table.numbers(column);
    return matrix;
}

/// What follows `key` on the line that starts with it.
std::string valueAfter(const std::string& text, const std::string& key) {
    for (const std::string& line : splitList(text, "\r\n")) {
        if (line.starts_with(key) && line.find_first_of(" \t", key.size()) == key.size())
            return trimmed(line.substr(key.size()));
    }
    return {};
}

std::vector<Contrast> fslContrasts(const std::string& text, const std::vector<std::string>& columns) {
    if (text.find("/Matrix") == std::string::npos) refuse("has no /Matrix");
    const Matrix weights = fslMatrix(text);
    if (weights.cols() != std::ssize(columns))
        refuse("has {} weights per contrast for a design of {} columns", weights.cols(), columns.size());
    std::vector<Contrast> contrasts;
    for (Index row = 0; row < weights.rows(); ++row) {
        const auto name = splitList(valueAfter(text, fmt::format("/ContrastName{}", row + 1)), "\"");
        Contrast contrast{name.empty() ? fmt::format("contrast{}", row + 1) : name[0]};
        std::vector<Index> used;
        for (Index column = 0; column < weights.cols(); ++column) {
            if (weights(row, column) == 0) continue;
            used.push_back(column);
            contrast.columns.push_back(columns[column]);
        }
        contrast.rows = weights.row(row)(used);
        contrasts.push_back(contrast);
    }
    return contrasts;
}

Role roleOf(const std::string& name, const Vector& column) {
    if (column.minCoeff() == column.maxCoeff()) return Role::Constant;
    if (name.starts_with("drift_") || name.starts_with("cosine")) return Role::Drift;
    return name.starts_with("trans_") || name.starts_with("rot_") || name.starts_with("censored_") ? Role::Confound
                                                                                                   : Role::Task;
}

Design designFromTable(const Table& table) {
    if (table.header.empty() || table.size() == 0)
        refuse("needs a header row that names the columns, and numbers below it");
    Design design(table.size());
    for (Index column = 0; column < table.width(); ++column) {
        const std::string& name = table.header[column];
        if (column == 0 && name.empty()) continue; // the row names that pandas and R write
        const Vector values = table.numbers(column);
        design.add(name, roleOf(name, values), values);
    }
    return design;
}

} // namespace

DesignFile readDesignFile(Sources& sources, const Path& path) {
    DesignFile file;
    withSubject(path, [&] {
        const std::string text = readText(sources, path);
        file.fromFeat = text.find("/Matrix") != std::string::npos;
        if (!file.fromFeat) {
            file.design = designFromTable(parseTable(text));
            return;
        }
        const Matrix matrix = fslMatrix(text);
        file.design = Design(matrix.rows());
        for (Index column = 0; column < matrix.cols(); ++column)
            file.design.add(fmt::format("ev{}", column + 1), Role::Task, matrix.col(column));
    });
    if (!file.fromFeat) return file;
    if (const auto con = findBeside(sources, path, path.filename().replace_extension(".con"))) {
        file.contrasts = withSubject(*con, [&] { return fslContrasts(readText(sources, *con), file.design.names); });
    }
    if (const auto fsf = findBeside(sources, path, path.filename().replace_extension(".fsf"))) {
        const std::string setup = withSubject(*fsf, [&] { return readText(sources, *fsf); });
        file.featCutoffSeconds = valueAfter(setup, "set fmri(temphp_yn)") == "0"
                                     ? 0
                                     : parseNumber(valueAfter(setup, "set fmri(paradigm_hp)"));
    }
    return file;
}

} // namespace boldscope
