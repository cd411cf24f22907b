#include "compute/glm/model.hpp"

#include "compute/core/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

/// Derivatives are left out if they would take more than this share of the degrees of freedom. So many conditions are
/// single trials, whose derivatives would leave no residuals in their band.
constexpr double mostDerivativeShare = 0.25;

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
std::vector<Matrix> weightsInRuns(const Contrast& contrast, const std::vector<Design>& designs,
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

Matrix derivativesOf(const Design& design, const Basis& basis) {
    std::vector<int> conditions;
    for (int column = 0; column < design.matrix.cols(); ++column) {
        if (design.roles[column] == Role::Task && !design.matrix.col(column).isZero(0)) conditions.push_back(column);
    }
    if (static_cast<double>(conditions.size()) > mostDerivativeShare * basis.dof()) conditions.clear();
    const Index last = design.matrix.rows() - 1;
    Matrix slopes(last + 1, conditions.size());
    for (Index scan = 0; scan <= last; ++scan) {
        const Index before = std::max<Index>(scan - 1, 0);
        const Index after = std::min(scan + 1, last);
        slopes.row(scan) = (design.matrix(after, conditions) - design.matrix(before, conditions)) / (after - before);
    }
    return extendBasis(basis.q, basis.kept().asDiagonal() * slopes);
}

} // namespace

Vector Basis::kept() const {
    Vector ones = Vector::Ones(q.rows());
    for (const int row : censored) ones[row] = 0;
    return ones;
}

bool Basis::spansConstant() const {
    return constantShare().squaredNorm() > static_cast<double>(keptScans()) * (1 - 1e-9);
}

Basis basisOf(const Design& design) {
    // The last columns are the plainest, so a condition that copies the constant gets the blame.
    const Matrix reversed = design.keptRows().rowwise().reverse();
    std::vector<int> dependent;
    Basis basis{.q = extendBasis(Matrix(reversed.rows(), 0), reversed, &dependent), .censored = design.censored};
    for (const int column : dependent) basis.dependent.push_back(design.names[design.names.size() - 1 - column]);
    if (basis.dof() < 1) {
        refuse("the design has {} columns for {} usable scans, which leaves no degrees of freedom", design.names.size(),
               basis.keptScans());
    }
    basis.derivatives = derivativesOf(design, basis);
    return basis;
}

std::vector<ContrastWeights> weightsOf(const std::vector<Design>& designs, const std::vector<Basis>& bases,
                                       const std::vector<Contrast>& contrasts) {
    std::vector<Coordinates> runs;
    for (std::size_t run = 0; run < designs.size(); ++run) runs.emplace_back(designs[run], bases[run]);
    std::vector<ContrastWeights> weights;
    for (const Contrast& contrast : contrasts) {
        const auto weigh = [&] { return weightsInRuns(contrast, designs, runs); };
        weights.push_back(
            {.runs = withParameter(contrast.isF ? "f-contrast" : "contrast", weigh), .isF = contrast.isF});
    }
    return weights;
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
