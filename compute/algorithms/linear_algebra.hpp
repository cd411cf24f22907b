#pragma once

#include "compute/core/backend.hpp"

#include <Eigen/Core>

namespace boldscope {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// A column is dependent if less than this share of its length is new. Text files keep about six digits.
constexpr double dependenceTolerance = 1e-5;

/// Orthonormal columns that, with those of `known`, span `columns` too. Columns are taken in order, and those that add
/// nothing are listed in `dependent`.
Matrix extendBasis(const Matrix& known, const Matrix& columns, std::vector<int>* dependent = nullptr);
inline Matrix orthonormal(const Matrix& columns) { return extendBasis(Matrix(columns.rows(), 0), columns); }

Matrix sideBySide(const Matrix& left, const Matrix& right);
/// Of a symmetric positive semi-definite matrix, whose eigenvalues up to `zero` count as none.
Matrix pseudoInverse(const Matrix& symmetric, double zero);
Matrix inverseOf(const Matrix& square);
bool identical(const Matrix& a, const Matrix& b);
Buffer<float> uploadMatrix(Backend& backend, const Matrix& matrix);

/// The value below which `share` of the values lie; 0 if there are none.
template <class T> T quantile(std::vector<T> values, double share) {
    if (values.empty()) return 0;
    const auto place = values.begin() +
                       std::min(std::ssize(values) - 1, static_cast<Index>(share * static_cast<double>(values.size())));
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

/// The least and the greatest of some values. The standard library's search for them branches on each.
inline std::pair<float, float> rangeOf(std::span<const float> values) {
    if (values.empty()) return {};
    const Eigen::Map<const Eigen::ArrayXf> all(values.data(), std::ssize(values));
    return {all.minCoeff(), all.maxCoeff()};
}

} // namespace boldscope
