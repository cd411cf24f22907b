#include "compute/registration/detail.hpp"

#include "compute/preprocess/resampling.hpp"

namespace boldscope {
namespace {

constexpr double slowFwhmMm = 14;

} // namespace

DetailMatch::DetailMatch(Backend& backend, const Volumes& reference, const Domain& inner)
    : backend_(backend), inner_(inner), smoother_(backend, inner, Point::Constant(slowFwhmMm)),
      reference_(detailOf(reference, {Transform::Identity()})) {}

Eigen::MatrixXf DetailMatch::detailOf(const Volumes& volumes, const std::vector<Transform>& transforms) const {
    const Index count = std::ssize(transforms);
    if (inner_.size() == 0) return Eigen::MatrixXf::Zero(count, 1); // A very small brain has no inside to judge by.
    const auto sampled = backend_.download(
        Resampler::forFilters(backend_, volumes, std::vector<int>(count, 0), transforms, inner_.geometry));
    // A second row for each image says where it has data, so that the smoothing can leave out the rest.
    const auto packed = hostBuffer(2 * count, inner_.size());
    for (Index row = 0; row < count; ++row) {
        for (Index slot = 0; slot < inner_.size(); ++slot) {
            const float value = sampled.row(row)[inner_.voxels[slot]];
            packed.row(row)[slot] = value > 0 ? value : 0;
            packed.row(count + row)[slot] = value > 0 ? 1 : 0;
        }
    }
    const auto slow = backend_.download(smoother_.fromPacked(backend_.upload(packed)));
    Eigen::MatrixXf detail(count, inner_.size());
    for (Index row = 0; row < count; ++row) {
        const auto values = [&](const Buffer<float>& rows, Index at) {
            return Eigen::ArrayXf::Map(rows.row(at), rows.columns);
        };
        const Eigen::ArrayXf ratio = values(packed, row) * values(slow, count + row) / values(slow, row);
        const Eigen::ArrayXf change = (values(packed, row) > 0).select(ratio - 1, 0);
        // A few voxels of fat or lost signal must not decide.
        const float most = 2 * change.abs().mean();
        detail.row(row) = change.max(-most).min(most).matrix().normalized();
    }
    return detail;
}

std::vector<double> DetailMatch::correlations(const Volumes& moving, const std::vector<Transform>& transforms) const {
    const Eigen::MatrixXf detail = detailOf(moving, transforms);
    std::vector<double> result;
    for (Index row = 0; row < detail.rows(); ++row) result.push_back(detail.row(row).dot(reference_.row(0)));
    return result;
}

} // namespace boldscope
