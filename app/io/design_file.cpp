#include "app/io/design_file.hpp"

#include "app/io/contrast_parser.hpp"
#include "app/io/neighbours.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

/// The numbers after /Matrix in one of FSL's files.
Matrix fslMatrix(const std::string& text) {
    if (text.find("/Matrix") == std::string::npos) refuse("has no /Matrix");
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

/// Each row of a design.fts marks the t contrasts that one F test joins.
std::vector<Contrast> fslFTests(const std::string& text, const Matrix& weights,
                                const std::vector<std::string>& columns) {
    const Matrix marks = fslMatrix(text);
    if (marks.rows() > 0 && marks.cols() != weights.rows())
        refuse("has {} marks per F test for {} contrasts", marks.cols(), weights.rows());
    std::vector<Contrast> tests;
    for (Index row = 0; row < marks.rows(); ++row) {
        std::vector<Index> joined;
        for (Index column = 0; column < marks.cols(); ++column) {
            if (marks(row, column) != 0) joined.push_back(column);
        }
        if (joined.empty()) refuse("F test {} marks no contrast", row + 1);
        tests.push_back(contrastOf(fmt::format("ftest{}", row + 1), true, weights(joined, Eigen::all), columns));
    }
    return tests;
}

std::optional<Path> companionOf(Sources& sources, const Path& design, const char* extension) {
    return findBeside(sources, design, design.filename().replace_extension(extension));
}

std::vector<Contrast> fslContrasts(Sources& sources, const Path& design, const std::vector<std::string>& columns) {
    const auto con = companionOf(sources, design, ".con");
    if (!con) return {};
    std::vector<Contrast> contrasts;
    Matrix weights;
    withSubject(*con, [&] {
        const std::string text = readText(sources, *con);
        weights = fslMatrix(text);
        if (weights.cols() != std::ssize(columns))
            refuse("has {} weights per contrast for a design of {} columns", weights.cols(), columns.size());
        for (Index row = 0; row < weights.rows(); ++row) {
            const auto name = splitList(valueAfter(text, fmt::format("/ContrastName{}", row + 1)), "\"");
            contrasts.push_back(contrastOf(name.empty() ? fmt::format("contrast{}", row + 1) : name[0], false,
                                           weights.row(row), columns));
        }
    });
    if (const auto fts = companionOf(sources, design, ".fts")) {
        const auto tests = withSubject(*fts, [&] { return fslFTests(readText(sources, *fts), weights, columns); });
        contrasts.insert(contrasts.end(), tests.begin(), tests.end());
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
    file.contrasts = fslContrasts(sources, path, file.design.names);
    if (const auto fsf = companionOf(sources, path, ".fsf")) {
        const std::string setup = withSubject(*fsf, [&] { return readText(sources, *fsf); });
        file.featCutoffSeconds = valueAfter(setup, "set fmri(temphp_yn)") == "0"
                                     ? 0
                                     : parseNumber(valueAfter(setup, "set fmri(paradigm_hp)"));
    }
    return file;
}

std::vector<double> readBlocksBeside(Sources& sources, const Path& design, Index rows) {
    const auto grp = companionOf(sources, design, ".grp");
    if (!grp) return {};
    return withSubject(*grp, [&] {
        const Matrix blocks = fslMatrix(readText(sources, *grp));
        if (blocks.rows() != rows) refuse("has {} rows for a design of {}", blocks.rows(), rows);
        if (blocks.cols() != 1) refuse("has {} columns, but blocks within blocks are not supported", blocks.cols());
        return std::vector(blocks.data(), blocks.data() + rows);
    });
}

} // namespace boldscope
