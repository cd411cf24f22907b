#include "compute/glm/time_filter.hpp"

#include <Eigen/Cholesky>

namespace boldscope {
namespace {

/// Returns the taps that leave what the scans at `lags` do not predict of the present one, at a variance of 1.
Vector innovationTaps(const Matrix& covariance, const std::vector<Index>& lags) {
    const Vector withPresent = covariance.col(0)(lags);
    const Vector prediction = Matrix(covariance(lags, lags)).llt().solve(withPresent);
    Vector taps = Vector::Unit(covariance.rows(), 0);
    taps(lags) = -prediction;
    return taps / std::sqrt(covariance(0, 0) - prediction.dot(withPresent));
}

} // namespace

Matrix TimeFilter::apply(const Matrix& columns) const {
    Matrix out = taps.col(0).asDiagonal() * columns;
    for (Index column = 0; column < columns.cols(); ++column) {
        for (Index lag = 1, rest = taps.rows() - 1; lag < taps.cols(); ++lag, --rest)
            out.col(column).tail(rest) += taps.col(lag).tail(rest).cwiseProduct(columns.col(column).head(rest));
    }
    return out;
}

Matrix TimeFilter::applyTransposed(const Matrix& columns) const {
    Matrix out = taps.col(0).asDiagonal() * columns;
    for (Index column = 0; column < columns.cols(); ++column) {
        for (Index lag = 1, rest = taps.rows() - 1; lag < taps.cols(); ++lag, --rest)
            out.col(column).head(rest) += taps.col(lag).tail(rest).cwiseProduct(columns.col(column).tail(rest));
    }
    return out;
}

TimeFilter::Tables TimeFilter::upload(Backend& backend) const {
    const Index order = taps.cols() - 1;
    Matrix steady = Matrix::Zero(divideUp(taps.rows(), rowPadding), roundUp(order, lagBlock) + 1);
    for (Index stretch = 0; stretch < taps.rows() / rowPadding; ++stretch) {
        const auto own = taps.middleRows(stretch * rowPadding, rowPadding);
        if (own(0, 0) != 1 || own.topRows(rowPadding - 1) != own.bottomRows(rowPadding - 1)) continue;
        steady.row(stretch).head(order) = own.row(0).tail(order);
        steady(stretch, steady.cols() - 1) = 1;
    }
    return {.taps = uploadMatrix(backend, taps.transpose()), .steady = uploadMatrix(backend, steady)};
}

TimeFilter whiteningFilter(const Vector& autocorrelation, const Vector& kept) {
    const Index order = autocorrelation.size() - 1;
    const Matrix covariance = toeplitz(autocorrelation);
    std::vector<Index> lags;
    for (Index lag = 1; lag <= order; ++lag) lags.push_back(lag);
    const Vector usual = innovationTaps(covariance, lags);
    TimeFilter filter{Matrix::Zero(kept.size(), order + 1)};
    for (Index scan = 0; scan < kept.size(); ++scan) {
        if (kept[scan] == 0) continue;
        lags.clear();
        for (Index lag = 1; lag <= std::min(order, scan); ++lag) {
            if (kept[scan - lag] != 0) lags.push_back(lag);
        }
        if (std::ssize(lags) == order) filter.taps.row(scan) = usual;
        else filter.taps.row(scan) = innovationTaps(covariance, lags);
    }
    filter.taps /= usual[0];
    return filter;
}

// This is Cholesky's factorisation within the band, worked from the last scan to the first so that the root is causal.
TimeFilter toeplitzRoot(const Vector& lags, Index scans) {
    // A narrow band leaves the matrix all but singular, and this much on its diagonal outweighs the rounding.
    const double ridge = 1e-6 * lags[0];
    const Index width = lags.size();
    Matrix rest = lags.replicate(1, scans);
    for (Index scan = scans - 1; scan >= 0; --scan) {
        auto taps = rest.col(scan);
        taps[0] += ridge;
        if (scan + 1 < width) taps.tail(width - 1 - scan).setZero();
        if (taps[0] > 0) taps /= std::sqrt(taps[0]);
        for (Index lag = 1; lag < width && lag <= scan; ++lag)
            rest.col(scan - lag).head(width - lag) -= taps[lag] * taps.tail(width - lag);
    }
    return {rest.transpose()};
}

Matrix toeplitz(const Vector& lags) {
    return Matrix::NullaryExpr(lags.size(), lags.size(), [&](Index i, Index j) { return lags[std::abs(i - j)]; });
}

Matrix neighbourSums(const Matrix& columns, Index lag) {
    const Index overlap = columns.rows() - lag;
    Matrix sums = Matrix::Zero(columns.rows(), columns.cols());
    sums.topRows(overlap) += columns.bottomRows(overlap);
    sums.bottomRows(overlap) += columns.topRows(overlap);
    return sums;
}

Vector lagProducts(const Vector& series, Index lags) {
    return Vector::NullaryExpr(
        lags + 1, [&](Index lag) { return series.head(series.size() - lag).dot(series.tail(series.size() - lag)); });
}

} // namespace boldscope
