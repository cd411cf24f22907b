#include "compute/glm/noise_model.hpp"

#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

namespace boldscope {
namespace {

constexpr double memorySeconds = 24;
constexpr Index scansPerLag = 13;
constexpr int highestAutomaticOrder = 48;
/// A little white noise is assumed on top, which bounds how hard a filter can lift the frequencies that have no power.
constexpr double whiteFloor = 1e-3;

} // namespace

NoiseModel noiseModelFor(std::optional<int> wantedOrder, double trSeconds, const Basis& basis) {
    if (wantedOrder == 0) return {};
    const int affordable = static_cast<int>(basis.dof() / 3);
    if (!wantedOrder) {
        const int order = std::min({static_cast<int>(std::lround(memorySeconds / trSeconds)),
                                    static_cast<int>(basis.keptScans() / scansPerLag), highestAutomaticOrder});
        return {std::min(std::max(order, 1), affordable), true};
    }
    const int order = *wantedOrder;
    if (order > affordable) {
        throw InputError(
            fmt::format("{} degrees of freedom are too few to estimate ar{} noise; use --noise auto or ols",
                        basis.dof(), order),
            "noise");
    }
    return {order, order > 1};
}

Matrix neighbourSums(const Matrix& columns, Index lag) {
    const Index overlap = columns.rows() - lag;
    Matrix sums = Matrix::Zero(columns.rows(), columns.cols());
    sums.topRows(overlap) += columns.bottomRows(overlap);
    sums.bottomRows(overlap) += columns.topRows(overlap);
    return sums;
}

// With R = K − QQᵀ, where K keeps the uncensored scans, the residuals' lag k takes tr(R Sₖ R Sⱼ) of the noise's lag j.
Matrix biasCorrection(const Basis& basis, const std::vector<Matrix>& grams) {
    const Index order = std::ssize(grams) - 1;
    const Matrix& q = basis.q;
    Vector kept = Vector::Ones(q.rows());
    for (const int row : basis.censored) kept[row] = 0;
    Matrix shifted(q.size(), order + 1);
    Matrix corners(q.cols() * q.cols(), order + 1);
    Matrix mixing = Matrix::Zero(order + 1, order + 1);
    parallelFor(order + 1, [&](Index lag) {
        shifted.col(lag) = Matrix(kept.asDiagonal() * (lag == 0 ? q : neighbourSums(q, lag))).reshaped();
        corners.col(lag) = grams[lag].bottomRightCorner(q.cols(), q.cols()).reshaped();
        mixing(lag, lag) = (lag == 0 ? 1 : 2) * kept.head(q.rows() - lag).dot(kept.tail(q.rows() - lag));
    });
    mixing += corners.transpose() * corners;
    mixing -= 2 * Matrix(shifted.transpose() * shifted);
    Matrix correction = pseudoInverse(mixing, 1e-3 * basis.dof());
    correction.rightCols(order) *= 2;
    if (order > 1) correction.row(0) *= 1 + whiteFloor;
    return correction;
}

Matrix whiteningBasis(const Basis& basis) {
    const Index used = basis.q.cols() + std::ssize(basis.censored);
    Matrix columns = Matrix::Zero(basis.q.rows(), roundUp(used, solveBlock));
    Index next = columns.cols() - used;
    for (const int row : basis.censored) columns(row, next++) = 1;
    columns.rightCols(basis.q.cols()) = basis.q;
    return columns;
}

std::vector<Matrix> laggedGrams(const Matrix& whitening, int order) {
    std::vector<Matrix> grams(order + 1, Matrix::Identity(whitening.cols(), whitening.cols()));
    parallelFor(order, [&](Index before) {
        Matrix& gram = grams[before + 1];
        gram.triangularView<Eigen::Lower>() = whitening.transpose() * neighbourSums(whitening, before + 1);
        gram = Matrix(gram.selfadjointView<Eigen::Lower>());
    });
    return grams;
}

Matrix gramBlocks(const std::vector<Matrix>& grams) {
    const Index blocks = grams[0].cols() / solveBlock;
    constexpr Index entries = Index{solveBlock} * solveBlock;
    Matrix table(std::ssize(grams) - 1, triangle(blocks) * entries);
    for (Index lag = 1; lag < std::ssize(grams); ++lag) {
        const Matrix difference = grams[lag] - 2 * grams[0];
        for (Index row = 0; row < blocks; ++row) {
            for (Index column = 0; column <= row; ++column) {
                table.block<1, entries>(lag - 1, (triangle(row) + column) * entries) =
                    difference.block<solveBlock, solveBlock>(row * solveBlock, column * solveBlock)
                        .reshaped<Eigen::RowMajor>();
            }
        }
    }
    return table;
}

Matrix endBlocks(const Matrix& whitening, int order) {
    Matrix table(order, 2 * whitening.cols());
    for (Index first = 0; first < whitening.cols(); first += solveBlock) {
        const Matrix columns = whitening.middleCols(first, solveBlock);
        table.middleCols(2 * first, 2 * Index{solveBlock}) =
            sideBySide(columns.topRows(order), columns.bottomRows(order).colwise().reverse());
    }
    return table;
}

} // namespace boldscope
