#include "compute/algorithms/noise_model.hpp"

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

NoiseModel noiseModelFor(const std::string& name, double trSeconds, const Basis& basis) {
    if (name == "ols") return {};
    const int affordable = static_cast<int>(basis.dof() / 3);
    if (name == "auto") {
        const int order = std::min({static_cast<int>(std::lround(memorySeconds / trSeconds)),
                                    static_cast<int>(basis.keptScans() / scansPerLag), highestAutomaticOrder});
        return {std::min(std::max(order, 1), affordable), true};
    }
    const int order = std::stoi(name.substr(2));
    if (order > affordable) {
        throw InputError(fmt::format("{} degrees of freedom are too few to estimate {} noise; use --noise auto or ols",
                                     basis.dof(), name),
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
Matrix biasCorrection(const Basis& basis, int order) {
    const Matrix& q = basis.q;
    Vector kept = Vector::Ones(q.rows());
    for (const int row : basis.censored) kept[row] = 0;
    Matrix shifted(q.size(), order + 1);
    Matrix grams(q.cols() * q.cols(), order + 1);
    Matrix mixing = Matrix::Zero(order + 1, order + 1);
    parallelFor(order + 1, [&](Index lag) {
        const Matrix sums = kept.asDiagonal() * (lag == 0 ? q : neighbourSums(q, lag));
        shifted.col(lag) = sums.reshaped();
        grams.col(lag) = Matrix(q.transpose() * sums).reshaped();
        mixing(lag, lag) = (lag == 0 ? 1 : 2) * kept.head(q.rows() - lag).dot(kept.tail(q.rows() - lag));
    });
    mixing += grams.transpose() * grams;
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

// Gᵢⱼ = Σ q[t + i] q[t + j]ᵀ over t = 0 … n − 1 − i − j (Box and Jenkins), so one more step trims a scan at each end.
Matrix laggedGrams(const Matrix& whitening, int order) {
    const Index scans = whitening.rows();
    const Index blocks = whitening.cols() / solveBlock;
    constexpr Index entries = Index{solveBlock} * solveBlock;
    Matrix table(triangle(blocks) * entries, triangle(order + 1));
    parallelFor(order + 1, [&](Index lag) {
        Matrix gram = whitening.bottomRows(scans - lag).transpose() * whitening.topRows(scans - lag);
        for (Index j = 0, i = lag; i <= order; ++i, ++j) {
            Matrix both = lag == 0 ? gram : Matrix(gram + gram.transpose());
            if (i == 0) both.diagonal().setOnes(); // also for the zero columns, which then solve to zero
            for (Index row = 0; row < blocks; ++row) {
                for (Index column = 0; column <= row; ++column) {
                    table.block<entries, 1>((triangle(row) + column) * entries, triangle(i) + j) =
                        both.block<solveBlock, solveBlock>(row * solveBlock, column * solveBlock)
                            .reshaped<Eigen::RowMajor>();
                }
            }
            gram.noalias() -= whitening.row(i).transpose() * whitening.row(j);
            gram.noalias() -= whitening.row(scans - 1 - j).transpose() * whitening.row(scans - 1 - i);
        }
    });
    return table.transpose();
}

} // namespace boldscope
