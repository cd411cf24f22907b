#pragma once

#include "compute/core/backend.hpp"

#include <Eigen/Core>

namespace boldscope {

/// The host works in double precision, whatever the kernels use.
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// A column is dependent if less than this share of its length is new. Text files keep about six digits.
constexpr double dependenceTolerance = 1e-5;

/// Returns orthonormal columns that, together with the orthonormal columns of `known`, span `columns` too. The columns
/// are taken in order, and the indices of those that add nothing are appended to `dependent`.
Matrix extendBasis(const Matrix& known, const Matrix& columns, std::vector<int>* dependent = nullptr);
/// Returns an orthonormal basis of the space that the columns span.
inline Matrix orthonormal(const Matrix& columns) { return extendBasis(Matrix(columns.rows(), 0), columns); }

/// Returns the columns of `left` followed by those of `right`.
Matrix sideBySide(const Matrix& left, const Matrix& right);
/// Inverts a symmetric positive semi-definite matrix, whose eigenvalues up to `zero` count as none.
Matrix pseudoInverse(const Matrix& symmetric, double zero);
/// Inverts a matrix of full rank.
Matrix inverseOf(const Matrix& square);
/// Says whether two matrices have the same size and values. Eigen's own comparison takes the sizes for granted.
bool identical(const Matrix& a, const Matrix& b);
/// Copies a matrix to a back end in single precision, row by row.
Buffer<float> uploadMatrix(Backend& backend, const Matrix& matrix);

/// Returns the value below which `share` of the values lie, or 0 if there are none.
template <class T> T quantile(std::vector<T> values, double share) {
    if (values.empty()) return 0;
    const auto place = values.begin() +
                       std::min(std::ssize(values) - 1, static_cast<Index>(share * static_cast<double>(values.size())));
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

/// Returns the least and the greatest of some values. It is vectorised, which the standard library's search is not.
inline std::pair<float, float> rangeOf(std::span<const float> values) {
    if (values.empty()) return {};
    const Eigen::Map<const Eigen::ArrayXf> all(values.data(), std::ssize(values));
    return {all.minCoeff(), all.maxCoeff()};
}

} // namespace boldscope
