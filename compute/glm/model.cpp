#include "compute/glm/model.hpp"

#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

/// Up to this many task columns are all retained, so that a new contrast needs no new fit. Each voxel then stores a
/// triangle of that size.
constexpr Index mostRetainedUnasked = 24;

/// A design in the coordinates of its basis.
class Coordinates {
public:
    Coordinates(const Design& design, const Basis& basis) : columns_(basis.q.transpose() * design.keptRows()) {
        if (columns_.rows() == columns_.cols()) duals_ = inverseOf(columns_).transpose();
    }

    double length(int column) const { return column < 0 ? 0 : columns_.col(column).norm(); }

    /// What the chosen columns have that the others do not. A column of −1 is absent, and gives zeros.
    Matrix unique(const std::vector<int>& chosen) const {
        std::vector<int> present;
        std::ranges::copy_if(chosen, std::back_inserter(present), [](int column) { return column >= 0; });
        const Matrix own = uniqueSpace(present);
        Matrix result = Matrix::Zero(columns_.rows(), std::ssize(chosen));
        for (Index i = 0; i < result.cols(); ++i) {
            if (chosen[i] >= 0) result.col(i) = own * Vector(own.transpose() * columns_.col(chosen[i]));
        }
        return result;
    }

    Matrix uniqueSpace(const std::vector<int>& chosen) const {
        if (duals_.size() > 0) return orthonormal(duals_(Eigen::all, chosen));
        Matrix others = columns_;
        for (const int column : chosen) others.col(column).setZero();
        return extendBasis(orthonormal(others), columns_(Eigen::all, chosen));
    }

private:
    Matrix columns_;
    Matrix duals_; ///< only of a design of full rank, for which they are the quick way
};

/// Per run, the contrast's independent rows as weights on all columns of the basis.
std::vector<Matrix> weightsOf(const Contrast& contrast, const std::vector<Design>& designs,
                              const std::vector<Coordinates>& runs) {
    const Index count = std::ssize(contrast.columns);
    std::vector<Matrix> unique;
    Vector lengths = Vector::Zero(count);
    for (std::size_t run = 0; run < runs.size(); ++run) {
        std::vector<int> chosen;
        for (const auto& name : contrast.columns) chosen.push_back(designs[run].find(name));
        for (Index i = 0; i < count; ++i) lengths[i] = std::max(lengths[i], runs[run].length(chosen[i]));
        unique.push_back(runs[run].unique(chosen));
    }
    // With columns of unit length, one tolerance fits regressors of any scale.
    const Vector scale = lengths.unaryExpr([](double length) { return length > 0 ? 1 / length : 1; });
    Matrix information = Matrix::Zero(count, count);
    for (Matrix& part : unique) {
        part = part * scale.asDiagonal();
        information += part.transpose() * part;
    }
    Matrix rows = contrast.rows * scale.asDiagonal();
    if (rows.norm() == 0) refuse("contrast '{}' has no weight other than 0", contrast.name);
    if (contrast.isF && rows.rows() > 1) rows = orthonormal(rows.transpose()).transpose();
    const Matrix solved = rows * pseudoInverse(information, dependenceTolerance * dependenceTolerance);
    if ((solved * information - rows).norm() > 1e-4 * rows.norm()) {
        refuse(
            "contrast '{}' cannot be estimated: the design does not tell {} from its other columns, or no scan has it",
            contrast.name, fmt::join(contrast.columns, ", "));
    }
    for (Matrix& part : unique) part = solved * part.transpose();
    return unique;
}

std::vector<int> taskColumns(const Design& design) {
    std::vector<int> columns;
    for (int column = 0; column < design.matrix.cols(); ++column) {
        if (design.roles[column] == Role::Task || design.roles[column] == Role::Shape) columns.push_back(column);
    }
    return std::ssize(columns) <= mostRetainedUnasked ? columns : std::vector<int>{};
}

} // namespace

bool Basis::spansConstant() const {
    return constantShare().squaredNorm() > static_cast<double>(keptScans()) * (1 - 1e-9);
}

Basis basisOf(const Design& design) {
    // The last columns are the plainest, so a condition that copies the constant gets the blame.
    const Matrix reversed = design.keptRows().rowwise().reverse();
    std::vector<int> dependent;
    Basis basis{extendBasis(Matrix(reversed.rows(), 0), reversed, &dependent), 0, design.censored, {}};
    for (const int column : dependent) basis.dependent.push_back(design.names[design.names.size() - 1 - column]);
    if (basis.dof() < 1) {
        refuse("the design has {} columns for {} usable scans, which leaves no degrees of freedom", design.names.size(),
               basis.keptScans());
    }
    return basis;
}

Model modelOf(const std::vector<Design>& designs, const std::vector<Contrast>& contrasts) {
    Model model;
    std::vector<Coordinates> runs;
    for (const Design& design : designs) runs.emplace_back(design, model.bases.emplace_back(basisOf(design)));
    for (const Contrast& contrast : contrasts) {
        const auto weigh = [&] { return weightsOf(contrast, designs, runs); };
        model.weights.push_back(
            {.runs = withParameter(contrast.isF ? "f-contrast" : "contrast", weigh), .isF = contrast.isF});
    }
    for (std::size_t run = 0; run < runs.size(); ++run) {
        Basis& basis = model.bases[run];
        Matrix retained = runs[run].uniqueSpace(taskColumns(designs[run]));
        for (const auto& weights : model.weights)
            retained = sideBySide(retained, extendBasis(retained, weights.runs[run].transpose()));
        const Index rank = basis.q.cols();
        basis.q = basis.q * sideBySide(extendBasis(retained, Matrix::Identity(rank, rank)), retained);
        basis.retained = static_cast<int>(retained.cols());
        for (auto& weights : model.weights) weights.runs[run] = weights.runs[run] * retained;
    }
    return model;
}

Vector varianceInflation(const Design& design) {
    const Coordinates coordinates(design, basisOf(design));
    Vector inflation(design.matrix.cols());
    for (int column = 0; column < inflation.size(); ++column) {
        const auto values = design.matrix.col(column).array();
        const double unique = coordinates.unique({column}).squaredNorm();
        inflation[column] = unique > 0 ? std::max(1.0, (values - values.mean()).square().sum() / unique)
                                       : std::numeric_limits<double>::infinity();
    }
    return inflation;
}

} // namespace boldscope
