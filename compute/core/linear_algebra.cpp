#include "compute/core/linear_algebra.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>

namespace boldscope {

// Gram–Schmidt, twice over for full precision. A pivoted QR would blame whichever column is shortest, not the later
// one.
Matrix extendBasis(const Matrix& known, const Matrix& columns, std::vector<int>* dependent) {
    Matrix basis = sideBySide(known, columns);
    Index count = known.cols();
    for (int index = 0; index < columns.cols(); ++index) {
        Vector column = columns.col(index);
        const double length = column.norm();
        for (int pass = 0; pass < 2; ++pass) {
            const Vector shares = basis.leftCols(count).transpose() * column;
            column -= basis.leftCols(count) * shares;
        }
        if (column.norm() > dependenceTolerance * length) basis.col(count++) = column.normalized();
        else if (dependent != nullptr) dependent->push_back(index);
    }
    return basis.middleCols(known.cols(), count - known.cols());
}

Matrix sideBySide(const Matrix& left, const Matrix& right) {
    Matrix both(left.rows(), left.cols() + right.cols());
    both.leftCols(left.cols()) = left;
    both.rightCols(right.cols()) = right;
    return both;
}

Matrix pseudoInverse(const Matrix& symmetric, double zero) {
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
    const Vector inverted = solver.eigenvalues().unaryExpr([=](double value) { return value > zero ? 1 / value : 0; });
    const Matrix scaled = solver.eigenvectors() * inverted.asDiagonal();
    return scaled * solver.eigenvectors().transpose();
}

Matrix inverseOf(const Matrix& square) { return square.inverse(); }

bool identical(const Matrix& a, const Matrix& b) { return a.rows() == b.rows() && a.cols() == b.cols() && a == b; }

Buffer<float> uploadMatrix(Backend& backend, const Matrix& matrix) {
    const auto host = hostBuffer(matrix.rows(), matrix.cols());
    for (Index row = 0; row < matrix.rows(); ++row) {
        Eigen::RowVectorXf::Map(host.row(row), matrix.cols()) = matrix.row(row).cast<float>();
    }
    return backend.upload(host);
}

} // namespace boldscope
